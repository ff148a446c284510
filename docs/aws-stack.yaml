# What cluster.yaml needs in an AWS account, in place of Ray's wide-open defaults.
# docs/cluster.md has the command that creates it.
AWSTemplateFormatVersion: "2010-09-09"
Description: The firewall, machine image and head's role of an augbench cluster

Parameters:
  SshFrom:
    Type: String
    Description: The addresses that may connect by SSH, such as 203.0.113.7/32
    AllowedPattern: '(\d{1,3}\.){3}\d{1,3}/(1[6-9]|2\d|3[0-2])'
    ConstraintDescription: must be an IPv4 range no wider than /16
  Image:
    Type: AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>
    Description: Looked up at each deploy, so that all nodes have one version of Python
    Default: /aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id

Resources:
  # In the region's default VPC.
  Firewall:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: SSH from the owner, and anything between the nodes
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 22, ToPort: 22, CidrIp: {Ref: SshFrom}}
  BetweenNodes:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      IpProtocol: "-1"
      GroupId: {"Fn::GetAtt": [Firewall, GroupId]}
      SourceSecurityGroupId: {"Fn::GetAtt": [Firewall, GroupId]}

  Template:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateName: augbench
      LaunchTemplateData:
        ImageId: {Ref: Image}
        SecurityGroupIds: [{"Fn::GetAtt": [Firewall, GroupId]}]

  # The head starts and ends workers. Workers have no role.
  HeadRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}
      Policies:
        - PolicyName: start-and-end-workers
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["ec2:DescribeInstances", "ec2:DescribeInstanceTypes", "ec2:RunInstances"]
                Resource: "*"
                Condition: {StringEquals: {"aws:RequestedRegion": {Ref: "AWS::Region"}}}
              - Effect: Deny
                Action: "ec2:RunInstances"
                Resource: {"Fn::Sub": "arn:${AWS::Partition}:ec2:*:*:instance/*"}
                Condition: {StringNotEquals: {"aws:RequestTag/ray-cluster-name": augbench}}
              - Effect: Allow
                Action: "ec2:CreateTags"
                Resource: "*"
                Condition: {StringEquals: {"ec2:CreateAction": RunInstances}}
              - Effect: Allow
                Action: ["ec2:CreateTags", "ec2:TerminateInstances"]
                Resource: "*"
                Condition: {StringEquals: {"ec2:ResourceTag/ray-cluster-name": augbench}}
              # An account's first spot request creates the spot service's own role.
              - Effect: Allow
                Action: "iam:CreateServiceLinkedRole"
                Resource: "*"
                Condition: {StringEquals: {"iam:AWSServiceName": spot.amazonaws.com}}
  HeadProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      InstanceProfileName: augbench-head
      Roles: [{Ref: HeadRole}]
