"""A PySpark job: revenue by month and region, from Parquet to Parquet.

    firesteel submit examples/monthly_revenue.py FOLDER

It first makes a sample of customers and orders in FOLDER.
"""

import sys
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F


def make_sample(spark: SparkSession, folder: Path) -> None:
    regions = ["north", "south", "west", None]
    rows = [(n, f"customer {n}", regions[n % len(regions)]) for n in range(200)]
    customers = spark.createDataFrame(rows, "customer_id bigint, name string, region string")
    customers.write.parquet(str(folder / "customers"), mode="overwrite")

    n = F.col("id")
    orders = spark.range(50_000).select(
        n.alias("order_id"),
        (n * n % 211).alias("customer_id"),
        F.date_add(F.lit("2024-01-01").cast("date"), (n * 7 % 91).cast("int")).alias("ordered_on"),
        ((n * 7919 % 20_000 + 100).cast("decimal(12,2)") / 100).cast("decimal(9,2)").alias("price"),
        (n % 5 + 1).cast("int").alias("quantity"),
        F.when(n % 17 == 0, "cancelled").otherwise("shipped").alias("status"),
    )
    orders.write.parquet(str(folder / "orders"), mode="overwrite")


def monthly_revenue(orders: DataFrame, customers: DataFrame) -> DataFrame:
    return (
        orders.where(F.col("status") != "cancelled")
        .join(F.broadcast(customers), "customer_id", "left")
        .withColumn("month", F.trunc("ordered_on", "month"))
        .withColumn("region", F.coalesce("region", F.lit("unknown")))
        .groupBy("month", "region")
        .agg(
            F.count("*").alias("orders"),
            F.count_distinct("customer_id").alias("customers"),
            F.sum(F.col("price") * F.col("quantity")).alias("revenue"),
            F.round(F.avg("price"), 2).alias("mean_price"),
        )
    )


def main(folder: Path) -> None:
    spark = SparkSession.builder.appName("monthly revenue").getOrCreate()
    make_sample(spark, folder)
    orders = spark.read.parquet(str(folder / "orders"))
    customers = spark.read.parquet(str(folder / "customers"))
    report = str(folder / "report")
    monthly_revenue(orders, customers).write.parquet(report, "overwrite", partitionBy="month")

    written = spark.read.parquet(report)
    written.printSchema()
    written.orderBy("month", F.desc("revenue")).show()
    spark.stop()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
