# The classic spot g2.2xlarge (K520) with Chainer 1. It took cuDNN from the user's bucket, as cudnnArchive can.
# AWS has retired it, so you get the fallback: a spot T4 with the last Chainer.
config:
  aws:region: us-east-1
  cloud: aws
  size: g2.2xlarge
  spot: true
  recipe: classic-g2-chainer
  bootDiskGb: 16
  fallback:
    - size: g4dn.xlarge
      recipe: auto
      framework: chainer
      bootDiskGb: 32
