-- query cast_from_text: number balance, number approximate, number points, time joined
SELECT try_cast(balance AS DECIMAL(12, 2)) AS balance, try_cast(balance AS DOUBLE) AS approximate,
  try_cast(points AS INT) AS points, CAST(joined AS TIMESTAMP_NTZ) AS joined
FROM users
-- duckdb
SELECT try_cast(balance AS DECIMAL(12, 2)) AS balance, try_cast(users.balance AS DOUBLE) AS approximate,
  try_cast(points AS INT) AS points, CAST(joined AS TIMESTAMP) AS joined
FROM users

-- query cast_to_text: text ip, text amount, text ts, text latency
SELECT CAST(ip AS STRING) AS ip, CAST(amount AS STRING) AS amount, CAST(ts AS STRING) AS ts,
  CAST(latency AS STRING) AS latency
FROM events WHERE kind <> 'view'

-- query parse_dates: time born, number age
SELECT born, datediff(DATE '2025-01-01', born) AS age FROM (SELECT to_date(born, 'dd/MM/yyyy') AS born FROM users)
-- duckdb
SELECT born, DATE '2025-01-01' - born AS age FROM (SELECT strptime(born, '%d/%m/%Y')::DATE AS born FROM users)

-- query format_dates: text slot, text label
SELECT date_format(ts, 'yyyy-MM-dd HH:mm') AS slot, date_format(ts, 'EEE, d MMM yyyy') AS label FROM events
WHERE kind <> 'view'
-- duckdb
SELECT strftime(ts, '%Y-%m-%d %H:%M') AS slot, strftime(ts, '%a, %-d %b %Y') AS label FROM events
WHERE kind <> 'view'

-- query date_parts: number y, number q, number w, number d, number h
SELECT year(ts) AS y, quarter(ts) AS q, weekofyear(ts) AS w, dayofweek(ts) AS d, hour(ts) AS h FROM events
-- duckdb
SELECT year(ts) AS y, quarter(ts) AS q, weekofyear(ts) AS w, dayofweek(ts) + 1 AS d, hour(ts) AS h FROM events

-- query date_arithmetic: time renewal, time month_end, time expiry
SELECT add_months(ts, quantity) AS renewal, last_day(ts) AS month_end, ts + INTERVAL 36 HOURS AS expiry FROM events
-- duckdb
SELECT (ts + to_months(quantity))::DATE AS renewal, last_day(ts) AS month_end, ts + INTERVAL 36 HOURS AS expiry FROM events

-- query weekly_report: time week, number events, number revenue
SELECT CAST(date_trunc('week', ts) AS DATE) AS week, country, count(*) AS events,
  sum(CASE WHEN kind = 'purchase' THEN amount WHEN kind = 'refund' THEN -amount ELSE 0 END) AS revenue
FROM events GROUP BY 1, 2

-- query local_time: number h
SELECT hour(convert_timezone('UTC', 'America/New_York', ts)) AS h FROM orders
-- duckdb
SELECT hour(ts AT TIME ZONE 'UTC' AT TIME ZONE 'America/New_York') AS h FROM orders

-- query decimal_invoice: number net, number tax
SELECT amount * quantity AS net, round(amount * quantity * 0.0825, 2) AS tax FROM events

-- query decimal_exchange: number converted, number fee
SELECT CAST(total * rate AS DECIMAL(18, 2)) AS converted, greatest(round(total * rate * 0.029, 2), 0.30) AS fee
FROM orders

-- query great_circle: number km
SELECT 12742 * asin(sqrt(pow(sin(radians(latitude - 48.85) / 2), 2)
  + cos(radians(48.85)) * cos(radians(latitude)) * pow(sin(radians(longitude - 2.35) / 2), 2))) AS km
FROM users

-- query score_features: number logged, number decayed, number bucket
SELECT ln(1 + latency) AS logged, 1 / (1 + exp(-latency / 100)) AS decayed,
  floor(coalesce(latency, 0) / 25) AS bucket
FROM events

-- query json_paths: text os, text sku, number shipping
SELECT get_json_object(payload, '$.device.os') AS os, get_json_object(payload, '$.items[0].sku') AS sku,
  CAST(get_json_object(payload, '$.shipping') AS DOUBLE) AS shipping
FROM orders
-- duckdb
SELECT f[1] AS os, f[2] AS sku, f[3]::DOUBLE AS shipping
FROM (SELECT json_extract_string(payload, ['$.device.os', '$.items[0].sku', '$.shipping']) AS f FROM orders)

-- query json_fields: text coupon, text note, text channel
SELECT coupon, note, channel FROM orders LATERAL VIEW json_tuple(payload, 'coupon', 'note', 'channel') AS coupon, note, channel
-- duckdb
SELECT f[1] AS coupon, f[2] AS note, f[3] AS channel
FROM (SELECT json_extract_string(payload, ['coupon', 'note', 'channel']) AS f FROM orders)

-- query json_items: text sku, number units
SELECT item.sku AS sku, sum(item.count) AS units
FROM (SELECT explode(from_json(payload, 'items ARRAY<STRUCT<sku: STRING, count: INT>>').items) AS item FROM orders)
GROUP BY 1
-- duckdb
SELECT item.sku AS sku, sum(item.count) AS units
FROM (SELECT unnest(from_json(payload, '{"items": [{"sku": "TEXT", "count": "INT"}]}').items) AS item FROM orders)
GROUP BY 1

-- query json_build: text message
SELECT to_json(named_struct('id', id, 'email', email, 'scores', scores)) AS message FROM orders
-- duckdb
SELECT to_json({'id': id, 'email': email, 'scores': scores})::TEXT AS message FROM orders

-- query array_lambdas: number points, flag long_tag
SELECT aggregate(transform(filter(scores, s -> s >= 40), s -> s * 2 + 1), 0, (a, s) -> a + s) AS points,
  exists(tags, t -> length(t) > 10) AS long_tag
FROM orders
-- duckdb
SELECT coalesce(list_sum([s * 2 + 1 FOR s IN scores IF s >= 40]), 0) AS points,
  list_bool_or([length(t) > 10 FOR t IN tags]) AS long_tag
FROM orders

-- query array_tidy: text tags, number best, flag priced
SELECT array_join(array_sort(array_distinct(tags)), ',') AS tags, array_max(scores) AS best,
  array_contains(tags, 'price') AS priced
FROM orders
-- duckdb
SELECT array_to_string(list_sort(list_distinct(tags)), ',') AS tags, list_max(scores) AS best,
  list_contains(orders.tags, 'price') AS priced
FROM orders

-- query array_explode: text tag, number revenue
SELECT tag, sum(total) AS revenue FROM orders LATERAL VIEW explode(tags) AS tag GROUP BY tag
-- duckdb
SELECT tag, sum(total) AS revenue FROM (SELECT unnest(tags) AS tag, total FROM orders) GROUP BY tag
