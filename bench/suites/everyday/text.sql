-- query clean_names: text name, text email
SELECT upper(trim(name)) AS name, lower(email) AS email FROM users

-- query pad_and_join: text label
SELECT concat_ws('|', lpad(CAST(id AS STRING), 10, '0'), rpad(country, 4, '_'), left(email, 8), phone) AS label
FROM users

-- query split_address: text city, text domain, number parts
SELECT trim(split_part(address, ',', 2)) AS city, substring_index(email, '@', -1) AS domain,
  size(split(address, ' ')) AS parts
FROM users
-- duckdb
SELECT trim(split_part(address, ',', 2)) AS city, split_part(email, '@', -1) AS domain,
  len(string_split(address, ' ')) AS parts
FROM users

-- query replace_characters: text phone, text address
SELECT translate(phone, '()-.+ ', '') AS phone, replace(replace(address, ' Road', ' Rd'), ',', '') AS address
FROM users

-- query search_long_text: number size, number refund_at
SELECT length(body) AS size, instr(body, 'refund') AS refund_at FROM reviews
WHERE lower(body) LIKE '%broken%' OR body LIKE '%arrived%late%'

-- query classify_urls: text section
SELECT CASE WHEN url LIKE '%utm_source=%' THEN 'campaign' WHEN url LIKE 'https://blog.%' THEN 'blog'
  WHEN url ILIKE '%/PRICE/%' THEN 'pricing' ELSE substr(url, 9, 4) END AS section
FROM events

-- query hash_keys: text row_key, text secret
SELECT md5(concat_ws('|', email, phone)) AS row_key, sha2(email, 256) AS secret FROM users
-- duckdb
SELECT md5(concat_ws('|', email, phone)) AS row_key, sha256(email) AS secret FROM users

-- query edit_distance: number distance
SELECT levenshtein(left(email, 12), lower(trim(name))) AS distance FROM users WHERE country IN ('DE', 'GB')
  AND length(email) = octet_length(email) AND length(name) = octet_length(name)
-- duckdb
SELECT levenshtein(left(email, 12), lower(trim(name))) AS distance FROM users WHERE country IN ('DE', 'GB')
  AND length(email) = strlen(email) AND length(name) = strlen(name)

-- query word_count: text word, number uses
SELECT word, count(*) AS uses FROM (SELECT explode(split(lower(body), ' ')) AS word FROM reviews) GROUP BY word
-- duckdb
SELECT word, count(*) AS uses FROM (SELECT unnest(string_split(lower(body), ' ')) AS word FROM reviews) GROUP BY word

-- query regex_extract: text section, text source
SELECT regexp_extract(url, '^https?://[^/]+/([^/?]+)', 1) AS section,
  regexp_extract(url, '[?&]utm_source=([^&]*)', 1) AS source
FROM events WHERE kind = 'click'

-- query regex_clean: text digits, text name
SELECT regexp_replace(phone, '[^0-9]', '') AS digits, regexp_replace(name, '\\s+', ' ') AS name FROM users
-- duckdb
SELECT regexp_replace(phone, '[^0-9]', '', 'g') AS digits, regexp_replace(name, '\s+', ' ', 'g') AS name FROM users

-- query regex_validate: flag good_email, flag good_phone
SELECT email RLIKE '^[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\\.[A-Za-z]{2,}$' AS good_email,
  phone RLIKE '^\\(?\\d{3}\\)?[ -]\\d{3}-\\d{4}$' AS good_phone
FROM users
-- duckdb
SELECT regexp_matches(email, '^[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}$') AS good_email,
  regexp_matches(phone, '^\(?\d{3}\)?[ -]\d{3}-\d{4}$') AS good_phone
FROM users

-- query regex_redact: text body, number tickets
SELECT regexp_replace(body, '[\\w.]+@[\\w.]+', '<email>') AS body,
  size(regexp_extract_all(body, '#(\\d+)', 1)) AS tickets
FROM reviews
-- duckdb
SELECT regexp_replace(body, '[\w.]+@[\w.]+', '<email>', 'g') AS body,
  len(regexp_extract_all(body, '#(\d+)', 1)) AS tickets
FROM reviews

-- query regex_keywords: flag complaint
SELECT body RLIKE '(?i)(refund|broken|not good) (after|again|quickly)' AS complaint FROM reviews
-- duckdb
SELECT regexp_matches(body, '(?i)(refund|broken|not good) (after|again|quickly)') AS complaint FROM reviews
