package conf

// The settings of an engine that has a cluster.
const (
	ClusterForceKey      = "spark.firesteel.cluster.force"
	ClusterMinBytesKey   = "spark.firesteel.cluster.minBytes"
	ClusterTasksKey      = "spark.firesteel.cluster.tasks"
	ClusterTaskMemoryKey = "spark.firesteel.cluster.taskMemory"
)
