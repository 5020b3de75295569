"""The ack backend, through the real command line, against a fake of Alibaba Cloud."""
