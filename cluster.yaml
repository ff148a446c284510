# A head and autoscaling spot workers on AWS. Create the stack in docs/aws-stack.yaml once, then
# run `ray up cluster.yaml` from this folder. docs/cluster.md has the whole path.
cluster_name: augbench # the head's role may change only instances of a cluster with this name
auth_mode: token
max_workers: 12
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-west-2 # the stack's region
  availability_zone: us-west-2a,us-west-2b,us-west-2c
  cache_stopped_nodes: false # a stopped node's disk is still billed

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0} # it keeps the store and feeds the workers, and runs no trial
    max_workers: 0
    node_config:
      InstanceType: m6i.xlarge
      # The stack's role, in place of Ray's, which has full rights to EC2 and S3.
      IamInstanceProfile: {Name: augbench-head}
      # The stack's image (Ubuntu 24.04 with NVIDIA's driver) and security group (SSH from your
      # address, and nothing else). Without the stack, `ray up` stops before it creates anything.
      LaunchTemplate: &template {LaunchTemplateName: augbench, Version: $Latest}
      MetadataOptions: &metadata {HttpTokens: required}
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 150, VolumeType: gp3, Encrypted: true, DeleteOnTermination: true}
  gpu:
    # Its four cores feed the GPU's four shares. With CPUs on offer, classical trials would start
    # these nodes and keep them running.
    resources: {CPU: 0, GPU: 1}
    min_workers: 0
    max_workers: 8
    node_config:
      InstanceType: g5.xlarge
      InstanceMarketOptions: {MarketType: spot}
      LaunchTemplate: *template
      MetadataOptions: *metadata
      BlockDeviceMappings: *disk
  cpu:
    resources: {CPU: 16}
    min_workers: 0
    max_workers: 4
    node_config:
      InstanceType: m6i.4xlarge
      InstanceMarketOptions: {MarketType: spot}
      LaunchTemplate: *template
      MetadataOptions: *metadata
      BlockDeviceMappings: *disk

# Named one by one: Ray reads every file under a mount, even those that rsync leaves out.
file_mounts:
  ~/.augbench/source/datasets: datasets
  ~/.augbench/source/harness: harness
  ~/.augbench/source/methods: methods
  ~/.augbench/source/reports: reports
  ~/.augbench/source/scripts: scripts
  ~/.augbench/source/constraints.txt: constraints.txt
  ~/.augbench/source/pyproject.toml: pyproject.toml
  ~/.augbench/source/README.md: README.md
rsync_exclude: [__pycache__]

initialization_commands:
  # A new machine runs apt by itself for a while, and holds its locks.
  - >-
    timeout 600 bash -c 'until sudo apt-get update -qq &&
    sudo DEBIAN_FRONTEND=noninteractive NEEDRESTART_MODE=l apt-get install -qq python3-venv tmux;
    do sleep 10; done'
setup_commands: []
head_setup_commands:
  - bash ~/.augbench/source/scripts/install-node.sh boto3
worker_setup_commands:
  - bash ~/.augbench/source/scripts/install-node.sh

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n hard; RAY_USAGE_STATS_REPORT_URL=disabled
    ray start --head --port=6379 --num-cpus=0 --autoscaling-config=~/ray_bootstrap_config.yaml
    --include-dashboard=false --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  - ulimit -n hard; ray start --address=$RAY_HEAD_IP:6379 --disable-usage-stats
