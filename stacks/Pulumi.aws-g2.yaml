# The classic g2.2xlarge (K520), with TensorFlow 0.6 built from source.
# AWS has retired it, so you get the fallback: a T4 with today's TensorFlow.
config:
  aws:region: us-east-1
  cloud: aws
  size: g2.2xlarge
  recipe: classic-g2
  buildFromSource: true
  fallback:
    - size: g4dn.xlarge
      recipe: auto
      buildFromSource: false
