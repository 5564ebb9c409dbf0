# The classic spot p2.xlarge (K80). AWS has retired it, so you get the fallback: a spot T4 with today's software.
config:
  aws:region: us-east-1
  cloud: aws
  size: p2.xlarge
  spot: true
  recipe: classic-p2
  bootDiskGb: 32
  packages: [keras, scikit-learn, matplotlib, scipy, librosa, boto3]
  fallback:
    - size: g4dn.xlarge
      recipe: auto
