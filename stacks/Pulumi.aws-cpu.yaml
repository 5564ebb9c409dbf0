# A small box to work on while your GPU quota is pending. Change size later: /data and your home folder stay.
config:
  aws:region: us-east-1
  cloud: aws
  size: m6i.large
