\ir schema/steps/1.sql
\ir schema/steps/2.sql
