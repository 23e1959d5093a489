-- query csv_to_parquet: number id, text address
CREATE OR REPLACE TEMPORARY VIEW users_csv (id BIGINT, name STRING, email STRING, phone STRING, address STRING,
  born STRING, joined TIMESTAMP_NTZ, balance STRING, points INT, latitude DOUBLE, longitude DOUBLE, country STRING)
USING csv OPTIONS (path '$DATA/users.csv', header true);
INSERT OVERWRITE DIRECTORY '$OUT/users' USING parquet SELECT * FROM users_csv;
SELECT * FROM parquet.`$OUT/users`
-- duckdb
COPY (FROM read_csv('$DATA/users.csv', header = true, auto_detect = false, columns = {
  id: 'BIGINT', name: 'TEXT', email: 'TEXT', phone: 'TEXT', address: 'TEXT', born: 'TEXT', joined: 'TIMESTAMP',
  balance: 'TEXT', points: 'INT', latitude: 'DOUBLE', longitude: 'DOUBLE', country: 'TEXT'}))
TO '$OUT/users' (FORMAT parquet, PER_THREAD_OUTPUT, OVERWRITE);
FROM '$OUT/users/*.parquet'

-- query json_to_parquet: number total, text email
CREATE OR REPLACE TEMPORARY VIEW orders_json (id BIGINT, email STRING, total DECIMAL(12, 2), tags ARRAY<STRING>,
  scores ARRAY<INT>, payload STRING) USING json OPTIONS (path '$DATA/orders.json');
INSERT OVERWRITE DIRECTORY '$OUT/orders' USING parquet SELECT * FROM orders_json;
SELECT * FROM parquet.`$OUT/orders`
-- duckdb
COPY (FROM read_ndjson('$DATA/orders.json', columns = {
  id: 'BIGINT', email: 'TEXT', total: 'DECIMAL(12, 2)', tags: 'TEXT[]', scores: 'INT[]', payload: 'TEXT'}))
TO '$OUT/orders' (FORMAT parquet, PER_THREAD_OUTPUT, OVERWRITE);
FROM '$OUT/orders/*.parquet'

-- query parquet_to_csv: number id
INSERT OVERWRITE DIRECTORY '$OUT/clicks' USING csv SELECT * FROM events WHERE kind = 'click';
CREATE OR REPLACE TEMPORARY VIEW clicks (id BIGINT) USING csv OPTIONS (path '$OUT/clicks');
SELECT * FROM clicks
-- duckdb
COPY (FROM events WHERE kind = 'click') TO '$OUT/clicks' (FORMAT csv, HEADER false, PER_THREAD_OUTPUT, OVERWRITE);
FROM read_csv('$OUT/clicks/*.csv', header = false, auto_detect = false, strict_mode = false, columns = {id: 'BIGINT'})

-- query parquet_to_json: number id
INSERT OVERWRITE DIRECTORY '$OUT/export' USING json SELECT * FROM orders;
CREATE OR REPLACE TEMPORARY VIEW export (id BIGINT) USING json OPTIONS (path '$OUT/export');
SELECT * FROM export
-- duckdb
COPY orders TO '$OUT/export' (FORMAT json, PER_THREAD_OUTPUT, OVERWRITE);
FROM read_ndjson('$OUT/export/*.json', columns = {id: 'BIGINT'})

-- query rewrite_parquet: number id
INSERT OVERWRITE DIRECTORY '$OUT/events' USING parquet SELECT * FROM events WHERE kind IN ('click', 'search');
SELECT * FROM parquet.`$OUT/events`
-- duckdb
COPY (FROM events WHERE kind IN ('click', 'search')) TO '$OUT/events' (FORMAT parquet, PER_THREAD_OUTPUT, OVERWRITE);
FROM '$OUT/events/*.parquet'
