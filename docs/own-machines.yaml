# Your own Linux machines, over SSH. Fill in the addresses, the user and the key, then run
# `ray up docs/own-machines.yaml` from the checkout's top folder. See docs/cluster.md.
cluster_name: augbench-own
auth_mode: token

provider:
  type: local
  # IP addresses, not names. Every listed worker is used.
  head_ip: 192.0.2.10
  worker_ips: [192.0.2.11, 192.0.2.12]

auth:
  ssh_user: ubuntu
  # Ray copies this key to the head, so make one that opens only these machines.
  ssh_private_key: ~/.ssh/augbench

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

setup_commands:
  # Ray needs the same version of Python on every machine.
  - PYTHON=python3 bash ~/.augbench/source/scripts/install-node.sh

head_start_ray_commands:
  - ray stop
  # To run trials on the head too, take out --num-cpus and --num-gpus.
  - >-
    ulimit -n hard; RAY_enable_autoscaler_v2=0 RAY_USAGE_STATS_REPORT_URL=disabled
    ray start --head --port=6379 --num-cpus=0 --num-gpus=0 --resources='{"TPU":0}'
    --autoscaling-config=~/ray_bootstrap_config.yaml --include-dashboard=false --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  # Counting TPUs could ask a cloud's metadata address.
  - >-
    ulimit -n hard;
    ray start --address=$RAY_HEAD_IP:6379 --resources='{"TPU":0}' --disable-usage-stats
