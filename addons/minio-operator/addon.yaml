title: MinIO Operator
purpose: Ran S3 stores for the files of Mattermost installations.
home: https://github.com/minio/operator
category: storage
retired:
  why: MinIO's open-source server is no longer maintained, and Mattermost's operator chart stopped supporting it in 1.0.0.
  successor: seaweedfs
