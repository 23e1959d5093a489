// Package sparkpb is the Spark Connect protocol, generated from the .proto
// files of Apache Spark 4.3.0.
//
// To follow a new release, point SPARK_CONNECT_JAR at jars/spark-connect_*.jar
// in its pyspark package, and run go generate.
package sparkpb

//go:generate go run -C gen . $SPARK_CONNECT_JAR ..
