# An everyday box: a spot T4, with the newest software that is known to work on it.
config:
  aws:region: us-east-1
  cloud: aws
  size: g4dn.xlarge
  spot: true
