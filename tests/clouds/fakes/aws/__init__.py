"""AWS: a front for moto that checks what moto does not, and adds what it lacks."""

from clouds.fakes.aws.account import Aws

FAKE = Aws
