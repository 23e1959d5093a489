package conf

// SparkVersion is the release of Spark that Firesteel reports to its clients.
const SparkVersion = "4.3.0"
