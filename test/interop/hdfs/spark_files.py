"""Writes and reads text and Parquet at the URL that it is given, and prints what it saw as JSON."""
import json
import sys

from pyspark.sql import SparkSession

url = sys.argv[1]
spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.ui.enabled", "false")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.sql.shuffle.partitions", "2")
    .getOrCreate()
)

spark.range(10000, numPartitions=2).selectExpr("id", "id % 3 as kind").write.partitionBy("kind").parquet(f"{url}/table")
table = spark.read.parquet(f"{url}/table")
table.where("kind = 1").selectExpr("cast(id as string)").write.text(f"{url}/text")

lines = spark.sparkContext.textFile(f"{url}/text")
rdd = lines._jrdd.rdd()
print(
    json.dumps(
        {
            "sum": table.groupBy().sum("id").first()[0],
            "lines": lines.count(),
            "hosts": sorted(rdd.context().getPreferredLocs(rdd, 0).mkString(" ").split()),
        }
    )
)
