\ir plain/permutation.sql
\ir plain/draw.sql
