# The classic p2.xlarge (K80) from the Deep Learning AMI. Both are retired, so you get the fallback:
# a T4 from today's Deep Learning base image, whose driver is kept, with today's TensorFlow.
config:
  aws:region: us-east-1
  cloud: aws
  size: p2.xlarge
  image: deep-learning
  recipe: classic-dlami
  fallback:
    - size: g4dn.xlarge
      recipe: auto
