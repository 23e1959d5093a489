// Package sqltest replays the SQL tests in tests/sql, whose answers come from
// Spark, under each configuration of the engine that must not change an answer.
package sqltest
