-- Each query must give one machine's rows, in its order. facts has 100 files, in four partitions.
SELECT id, spark_partition_id(), monotonically_increasing_id(), rand(7) FROM facts
SELECT id, rand(7) FROM facts WHERE k = 3 AND rand(1) < 0.5
SELECT id FROM facts TABLESAMPLE (10 PERCENT) REPEATABLE (4)
SELECT id, spark_partition_id() FROM (SELECT id FROM facts UNION ALL SELECT 1 UNION ALL SELECT id FROM range(0, 9, 1, 5))
SELECT id FROM facts UNION ALL SELECT k FROM dims UNION ALL SELECT max(id) FROM facts
SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION(7, k) */ * FROM facts)
SELECT id, monotonically_increasing_id() FROM (SELECT /*+ COALESCE(2) */ * FROM facts)
SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION_BY_RANGE(3, id) */ * FROM facts)
SELECT id, monotonically_increasing_id() FROM facts JOIN dims USING (k)
SELECT id, monotonically_increasing_id() FROM (SELECT * FROM facts ORDER BY text DESC)
SELECT id FROM facts SORT BY k, id DESC
SELECT id, k FROM facts DISTRIBUTE BY k SORT BY id DESC
SELECT id, _metadata.file_name, _metadata.row_index, input_file_name() FROM facts
SELECT id, s.b FROM facts WHERE s.a > 100
SELECT id FROM facts LIMIT 30 OFFSET 1500
SELECT id FROM facts OFFSET 1990
SELECT 1 / (id - 1999) FROM facts LIMIT 3
SELECT 1 / (id - 1999) FROM facts
SELECT id FROM facts ORDER BY k
SELECT id FROM facts ORDER BY k DESC NULLS FIRST, text
SELECT id FROM facts ORDER BY k NULLS LAST, s DESC LIMIT 500
SELECT id FROM facts WHERE id < 0 OR text = '' ORDER BY k
SELECT id FROM facts ORDER BY rand(3)
SELECT first(id), last(id), collect_list(k) FROM facts
SELECT k, first(id), last(id), collect_list(id) FROM (SELECT * FROM facts ORDER BY text) GROUP BY k ORDER BY k
SELECT k, collect_list(id) FROM (SELECT k, id FROM facts UNION ALL SELECT k, -id FROM facts) GROUP BY k ORDER BY k
SELECT k, count(DISTINCT text), avg(id), sum(id) FILTER (WHERE id % 2 = 0), median(id) FROM facts GROUP BY ROLLUP (k) ORDER BY ALL
SELECT count(*), sum(id + (SELECT max(k) FROM dims)) FROM facts WHERE id < 0 OR text = ''
SELECT count(*) FROM facts GROUP BY IF(id % 2 = 0, 'a', 'A') COLLATE UTF8_LCASE, IF(id % 3 = 0, 0.0D, -0.0D)
SELECT id, sum(id) OVER (PARTITION BY k ORDER BY id), row_number() OVER (ORDER BY text) FROM facts ORDER BY id
SELECT id, name FROM facts FULL JOIN dims USING (k) ORDER BY ALL
SELECT name, count(id) FROM dims LEFT JOIN facts USING (k) GROUP BY name ORDER BY name
SELECT name FROM dims WHERE EXISTS (SELECT 1 FROM facts WHERE facts.k = dims.k AND id > 1995) ORDER BY name
SELECT id, k NOT IN (SELECT k FROM dims WHERE k > 4) FROM facts ORDER BY id
SELECT a.id, b.id FROM facts a JOIN facts b ON a.k <=> b.k AND a.id = b.id + 11 ORDER BY ALL
SELECT id FROM facts f WHERE id > (SELECT avg(id) FROM facts WHERE k = f.k) ORDER BY id
SELECT name, n FROM dims JOIN (SELECT k, count(*) AS n FROM facts GROUP BY k) USING (k) WHERE name = 'n3'
WITH sums AS (SELECT k, sum(id) AS n FROM facts GROUP BY k) SELECT a.k, b.n FROM sums a JOIN sums b ON a.k = b.k + 1 WHERE a.n < (SELECT max(n) FROM sums) ORDER BY ALL
WITH RECURSIVE walk(n) AS (SELECT min(id) FROM facts UNION ALL SELECT id + 1 FROM walk JOIN facts ON id = n WHERE n < 5) SELECT name FROM walk JOIN dims ON n = k ORDER BY name
SELECT count(DISTINCT t), every(t = (SELECT current_timestamp())) FROM (SELECT current_timestamp() AS t FROM facts)
SELECT string(timestamp_seconds(id)), current_timezone() FROM facts
SELECT id, spark_partition_id() FROM kept
SELECT count(*) FROM kept JOIN facts USING (id)
SELECT p, sum(id) FROM parts WHERE p IN (SELECT k FROM dims WHERE k < 2) AND p % 2 = 1 GROUP BY p
WITH t AS (SELECT k, sum(sqrt(id)) AS total FROM facts GROUP BY k) SELECT count(*) FROM t a JOIN t b ON a.total = b.total
WITH t AS (SELECT text, monotonically_increasing_id() AS n FROM (SELECT DISTINCT text FROM facts)) SELECT count(*) FROM t a JOIN t b USING (text) WHERE a.n != b.n
WITH RECURSIVE t AS (SELECT text, rand(1) AS r FROM (SELECT DISTINCT text FROM facts)), walk(n, r) AS (SELECT 0, r FROM t WHERE text = md5('7') UNION ALL SELECT n + 1, r FROM walk WHERE n < 2) SELECT DISTINCT text FROM t JOIN walk USING (r)
SELECT id, spark_partition_id() FROM (SELECT /*+ COALESCE(3) */ id FROM (SELECT id FROM facts UNION ALL SELECT -id FROM facts))
SELECT id FROM facts WHERE (k, id) NOT IN (SELECT k, id FROM facts WHERE id % 7 > 0) ORDER BY id
SELECT a.k, b.k, count(*) FROM facts a FULL JOIN dims b ON a.k = b.k AND id < 5 GROUP BY a.k, b.k ORDER BY ALL
SELECT count(*) FROM facts a JOIN facts b ON array(upper(a.text) COLLATE UNICODE_CI) = array(b.text COLLATE UNICODE_CI)
SELECT id FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY id DIV 50 DESC) AS r FROM facts) WHERE r <= 2 ORDER BY id
