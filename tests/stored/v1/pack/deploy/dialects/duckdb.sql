-- Scorecard with model digest fd18cd336923ed21213a7eb745adf1fa4e98efe009fc9f253d70535fb087fed7
-- Reads the table applications and adds the column score.
-- The test x * -1.0 = x AND x <> 0 finds NaN, which scores as a missing value.
SELECT
  a.*,
  CASE WHEN a.unclipped_score < 140 THEN 140 WHEN a.unclipped_score > 210 THEN 210 ELSE a.unclipped_score END AS score
FROM (
  SELECT
    a.*,
    177 + CASE
      WHEN a."usage" IS NULL OR (
        (
          a."usage" * -1.0
        ) = a."usage" AND a."usage" <> 0
      )
      THEN 0
      WHEN a."usage" IN (-999)
      THEN 0
      WHEN a."usage" < 0.3
      THEN 8
      WHEN a."usage" < 0.5
      THEN 8
      WHEN a."usage" < 0.7
      THEN -2
      ELSE -11
    END + CASE
      WHEN LOWER(TRIM(CAST(a."flag" AS TEXT(20)))) IS NULL OR LOWER(TRIM(CAST(a."flag" AS TEXT(20)))) IN ('')
      THEN 0
      WHEN LOWER(TRIM(CAST(a."flag" AS TEXT(20)))) IN ('false', '0')
      THEN 4
      WHEN LOWER(TRIM(CAST(a."flag" AS TEXT(20)))) IN ('true', '1')
      THEN -6
      ELSE 0
    END + CASE
      WHEN a."income" IS NULL OR (
        (
          a."income" * -1.0
        ) = a."income" AND a."income" <> 0
      )
      THEN -6
      WHEN a."income" IN (-999)
      THEN 0
      WHEN a."income" < 20000
      THEN -16
      WHEN a."income" < 26000
      THEN -7
      WHEN a."income" < 34700
      THEN 0
      WHEN a."income" < 55000
      THEN 6
      ELSE 14
    END + CASE
      WHEN a."arrears" IS NULL OR (
        (
          a."arrears" * -1.0
        ) = a."arrears" AND a."arrears" <> 0
      )
      THEN 0
      WHEN a."arrears" IN (-999)
      THEN 23
      WHEN a."arrears" < 15
      THEN 11
      WHEN a."arrears" < 18
      THEN 7
      WHEN a."arrears" < 21
      THEN 0
      ELSE -6
    END + CASE
      WHEN TRIM(a."home", ' ') IS NULL OR TRIM(a."home", ' ') IN ('')
      THEN 0
      WHEN TRIM(a."home", ' ') IN ('family')
      THEN 5
      WHEN TRIM(a."home", ' ') IN ('own')
      THEN 1
      WHEN TRIM(a."home", ' ') IN ('rent')
      THEN -5
      ELSE 0
    END AS unclipped_score
  FROM applications AS a
) AS a;
