title: PgBouncer
purpose: >-
  Lets many clients share a few connections to PostgreSQL, one transaction at a time.
  They connect to pgbouncer.pgbouncer.svc, port 5432, with their own database passwords.
home: https://www.pgbouncer.org
category: database
version: 1.25.2
options:
  - key: databases
    label: Databases
    type: list
    default: []
    pattern: '[A-Za-z0-9_][A-Za-z0-9_-]{0,59}=[A-Za-z0-9][A-Za-z0-9.-]*(:[1-9][0-9]{0,4})?(\+[A-Za-z0-9][A-Za-z0-9.-]*(:[1-9][0-9]{0,4})?)?'
    example: chat=writer.example.com:5432+reader.example.com
    help: Each is NAME=WRITER or NAME=WRITER+READER. NAME leads to the writer, and NAME-ro to the reader, or to the writer if there is none.
  - key: authUser
    label: Authentication user
    type: text
    default: pgbouncer
    pattern: '[A-Za-z_][A-Za-z0-9_]{0,62}'
    help: The role with which it looks up clients' passwords. Make it on each server.
  - {key: authPassword, label: Its password, type: secret, generate: true}
  - key: authQuery
    label: Its query
    type: text
    pattern: '[A-Za-z][ -~]*'
    example: SELECT usename, passwd FROM pgbouncer.get_auth($1)
    help: Gives the name and password of the user $1. Omitted, it reads pg_authid, which the role must then be allowed to.
  - {key: adminPassword, label: Password of the console, type: secret, generate: true, help: "For the user `admin`, on the database `pgbouncer`."}
  - key: serverTls
    label: TLS to the servers
    type: choice
    choices: [disable, prefer, require]
    default: prefer
    help: Their certificates are not checked.
  - {key: replicas, label: Replicas, type: integer, default: 2, min: 1, max: 20, help: The limits below hold for each.}
  - {key: minPoolSize, label: Least connections in a pool, type: integer, default: 1, min: 0, max: 262143, help: A pool is one user on one database.}
  - {key: defaultPoolSize, label: Connections in a pool, type: integer, default: 5, min: 1, max: 262143}
  - {key: reservePoolSize, label: Reserve connections, type: integer, default: 10, min: 0, max: 262143, help: More for a pool whose clients have waited a second.}
  - {key: maxClientConnections, label: Most clients, type: integer, default: 20000, min: 1, max: 500000}
  - {key: maxDatabaseConnections, label: Most connections to a database, type: integer, default: 20, min: 1, max: 262143}
  - {key: serverIdleTimeout, label: Seconds to keep an idle connection, type: integer, default: 30, min: 0, max: 31536000, help: 0 keeps it for ever.}
  - {key: serverLifetime, label: Seconds to reuse a connection, type: integer, default: 300, min: 0, max: 31536000, help: 0 uses each once.}
  - key: serverResetQueryAlways
    label: Reset after every transaction
    type: boolean
    default: false
    help: Discards what a client set in its session, so that no other meets it.
checks:
  - unless: options.authUser != 'admin'
    cause: "`admin` is the console's user, so it cannot be the authentication user."
    remedy: Choose another `authUser`.
  - unless: options.databases | map('split', '=') | map('first') | unique(case_sensitive=true) | list | length == options.databases | length
    cause: Two databases have the same name.
    remedy: List each once in `databases`.
  - unless: not (options.databases | select('startingwith', 'pgbouncer=') | list)
    cause: "`pgbouncer` is the console's name, so no database can have it."
    remedy: Take it out of `databases`.
  - unless: "'-ro=' not in options.databases | join(' ')"
    cause: A database's name ends with `-ro`, which is kept for readers.
    remedy: Give its reader as NAME=WRITER+READER.
objects:
  - apiVersion: v1
    kind: Secret
    metadata: {name: pgbouncer-users}
    stringData:
      userlist.txt: |
        "admin" "(( options.adminPassword | replace('"', '""') ))"
        "(( options.authUser ))" "(( options.authPassword | replace('"', '""') ))"
  - apiVersion: v1
    kind: Service
    metadata: {name: pgbouncer}
    spec:
      selector: {app.kubernetes.io/name: pgbouncer}
      ports: [{name: postgresql, port: 5432, targetPort: postgresql}]
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: pgbouncer}
    spec:
      maxUnavailable: 1
      selector: {matchLabels: {app.kubernetes.io/name: pgbouncer}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: pgbouncer}
    spec:
      replicas: (( options.replicas ))
      selector: {matchLabels: {app.kubernetes.io/name: pgbouncer}}
      template:
        metadata:
          labels: {app.kubernetes.io/name: pgbouncer}
          annotations:
            slipway.dev/users: (( [cluster.id, options.adminPassword, options.authPassword] | tojson | sha256 ))
            # The file is part of the pod, so any change replaces the pods, and old ones keep the one that worked.
            slipway.dev/pgbouncer.ini: |
              [pgbouncer]
              listen_addr = *
              listen_port = 5432
              unix_socket_dir =
              pool_mode = transaction
              admin_users = admin
              auth_type = scram-sha-256
              auth_file = /etc/pgbouncer/userlist.txt
              (%- if options.authQuery %)
              auth_query = (( options.authQuery ))
              (%- endif %)
              server_tls_sslmode = (( options.serverTls ))
              ignore_startup_parameters = extra_float_digits
              min_pool_size = (( options.minPoolSize ))
              default_pool_size = (( options.defaultPoolSize ))
              reserve_pool_size = (( options.reservePoolSize ))
              reserve_pool_timeout = 1
              max_client_conn = (( options.maxClientConnections ))
              max_db_connections = (( options.maxDatabaseConnections ))
              server_idle_timeout = (( options.serverIdleTimeout ))
              server_lifetime = (( options.serverLifetime ))
              server_reset_query_always = (( 1 if options.serverResetQueryAlways else 0 ))
              ; A server that fails over is noticed within a minute.
              tcp_keepidle = 20
              tcp_keepintvl = 10
              tcp_keepcnt = 3

              [databases]
              (%- for database in options.databases %)
              (%- set name, servers = database | split('=') %)
              (%- for entry, server in [[name, servers | split('+') | first], [name ~ '-ro', servers | split('+') | last]] %)
              (%- set address = (server ~ ':5432') | split(':') %)
              (( entry )) = host=(( address[0] )) port=(( address[1] )) dbname=(( name )) auth_user=(( options.authUser ))
              (%- endfor %)
              (%- endfor %)
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext: {runAsNonRoot: true, runAsUser: 998, runAsGroup: 996, fsGroup: 996, seccompProfile: {type: RuntimeDefault}}
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: ScheduleAnyway
              labelSelector: {matchLabels: {app.kubernetes.io/name: pgbouncer}}
          containers:
            - name: pgbouncer
              # PgBouncer's makers publish no image. This one holds PostgreSQL's own Debian package of it.
              image: ghcr.io/cloudnative-pg/pgbouncer:1.25.2
              # containerd 2 starts it with room for 1,024 sockets, and PgBouncer does not ask for more.
              command: [/bin/sh, -c, 'ulimit -n "$$(ulimit -Hn)" && exec /usr/sbin/pgbouncer /etc/pgbouncer/pgbouncer.ini']
              ports: [{name: postgresql, containerPort: 5432}]
              readinessProbe: {tcpSocket: {port: postgresql}, periodSeconds: 5}
              lifecycle:
                # The Service drops it first. SIGINT then waits for open transactions; SIGTERM would wait for idle clients too.
                preStop: {exec: {command: [/bin/sh, -c, "sleep 5; kill -INT 1; sleep 20"]}}
              resources: {requests: {cpu: 50m, memory: 64Mi}}
              securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
              volumeMounts: [{name: configuration, mountPath: /etc/pgbouncer, readOnly: true}]
          volumes:
            - name: configuration
              projected:
                defaultMode: 288 # 0440
                sources:
                  - secret: {name: pgbouncer-users}
                  - downwardAPI:
                      items: [{path: pgbouncer.ini, fieldRef: {fieldPath: "metadata.annotations['slipway.dev/pgbouncer.ini']"}}]
