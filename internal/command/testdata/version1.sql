-- Made the folder version1. Its pending.json was added by hand: it is the record
-- of a process that died as it began to rename unfinished.
CREATE DATABASE shop COMMENT 'a sample' WITH DBPROPERTIES (team = 'tills');
USE shop;
CREATE TABLE sales (code CHAR(2) COMMENT 'product', units INT DEFAULT 1, day INT)
  OPTIONS (compression 'none') PARTITIONED BY (day) CLUSTERED BY (code) SORTED BY (units) INTO 2 BUCKETS
  COMMENT 'by day' TBLPROPERTIES (team = 'tills');
INSERT INTO sales VALUES ('a', 3, 1), ('b', 4, 2);
CREATE TABLE archive LOCATION 'old' PARTITIONED BY (year) AS VALUES ('dropped', 2023), ('kept', 2024) AS t(note, year);
ALTER TABLE archive DROP PARTITION (year = 2023);
CREATE TABLE unfinished AS SELECT 'finished' AS state;
SET spark.sql.ansi.enabled = false;
CREATE VIEW totals AS SELECT sum(units) AS units, int(max(code)) AS lenient FROM sales;
