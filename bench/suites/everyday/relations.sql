-- query distinct_rows: number user_id, text sku
SELECT DISTINCT user_id, kind, sku FROM events

-- query latest_per_user: number id, number amount
SELECT id, amount
FROM (SELECT id, amount, row_number() OVER (PARTITION BY user_id ORDER BY ts DESC, id) AS place FROM events)
WHERE place = 1

-- query top_per_product: placed place
SELECT * FROM (
  SELECT id, rank() OVER (PARTITION BY sku ORDER BY amount DESC) AS place FROM events WHERE amount IS NOT NULL)
WHERE place <= 3

-- query running_total: placed spent
SELECT id, sum(amount) OVER (PARTITION BY user_id ORDER BY ts, id) AS spent FROM events WHERE user_id IS NOT NULL

-- query moving_average: placed smooth
SELECT id, avg(latency) OVER (PARTITION BY country ORDER BY ts, id ROWS BETWEEN 9 PRECEDING AND CURRENT ROW) AS smooth
FROM events WHERE kind = 'click'

-- query sessionize: placed visit
SELECT id, sum(CASE WHEN ts > previous + INTERVAL 7 DAYS THEN 1 ELSE 0 END) OVER (PARTITION BY email ORDER BY ts, id) AS visit
FROM (SELECT id, email, ts, lag(ts) OVER (PARTITION BY email ORDER BY ts, id) AS previous FROM orders)

-- query group_users: number events, number spent, time seen
SELECT user_id, count(*) AS events, sum(amount) AS spent, max(ts) AS seen FROM events GROUP BY user_id

-- query group_sessions: text session, number latency, text country
SELECT session, avg(latency) AS latency, min(country) AS country FROM events GROUP BY session

-- query count_distinct: number users, number products
SELECT country, count(DISTINCT user_id) AS users, count(DISTINCT sku) AS products FROM events GROUP BY country

-- query rollup_report: number revenue, number spread
SELECT country, kind, sum(amount) AS revenue, stddev(latency) AS spread FROM events GROUP BY ROLLUP (country, kind)

-- query percentiles: number middle, number tail
SELECT country, median(latency) AS middle, percentile(latency, 0.99) AS tail FROM events WHERE kind = 'click' GROUP BY country
-- duckdb
SELECT country, median(latency) AS middle, quantile_cont(latency, 0.99) AS tail FROM events WHERE kind = 'click' GROUP BY country

-- query approximate_profile: flag plausible
SELECT approx_count_distinct(session) BETWEEN 1 AND 2 * count(*) AND percentile_approx(latency, 0.5) > 7 AS plausible
FROM events GROUP BY kind
-- duckdb
SELECT approx_count_distinct(session) BETWEEN 1 AND 2 * count(*) AND approx_quantile(latency, 0.5) > 7 AS plausible
FROM events GROUP BY kind

-- query collect_sets: number countries, text dearest
SELECT sku, size(collect_set(country)) AS countries, max_by(session, id) AS dearest FROM events GROUP BY sku
-- duckdb
SELECT sku, len(list(DISTINCT country) FILTER (country IS NOT NULL)) AS countries, max_by(session, id) AS dearest
FROM events GROUP BY sku

-- query list_paths: text path
SELECT user_id, listagg(sku, '>') WITHIN GROUP (ORDER BY id) AS path FROM events
WHERE kind = 'purchase' AND user_id IS NOT NULL GROUP BY user_id
-- duckdb
SELECT user_id, string_agg(sku, '>' ORDER BY id) AS path FROM events
WHERE kind = 'purchase' AND user_id IS NOT NULL GROUP BY user_id

-- query join_on_sku: text category, number margin
SELECT category, sum(amount - cost) AS margin FROM events JOIN products USING (sku) GROUP BY category

-- query join_on_email: text country, number revenue
SELECT country, sum(total) AS revenue FROM orders o LEFT JOIN users u ON lower(u.email) = lower(o.email) GROUP BY country

-- query join_missing: number id
SELECT id FROM users u WHERE NOT EXISTS (SELECT 1 FROM events e WHERE e.user_id = u.id AND kind = 'purchase')

-- query join_ip_ranges: text provider, number events
SELECT provider, count(*) AS events FROM events JOIN networks ON ip BETWEEN low AND high WHERE kind = 'purchase' GROUP BY provider

-- query join_periods: placed revenue
SELECT c.id, sum(amount) AS revenue
FROM events e JOIN campaigns c ON e.country = c.country AND ts >= opens AND ts < closes GROUP BY c.id

-- query sort_numbers: placed place
SELECT id, row_number() OVER (ORDER BY amount DESC, ts, id) AS place FROM events WHERE kind <> 'view'

-- query sort_text: placed place
SELECT id, row_number() OVER (ORDER BY url, id) AS place FROM events WHERE kind = 'click'

-- query sort_top: number id, text url
SELECT id, url FROM events ORDER BY latency DESC, id LIMIT 1000
