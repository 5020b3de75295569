title: MySQL Operator
purpose: Ran MySQL databases for Mattermost installations.
home: https://github.com/bitpoke/mysql-operator
category: database
retired:
  why: Mattermost's operator chart stopped supporting it in 1.0.0, and Mattermost recommends PostgreSQL.
  successor: cloudnative-pg
