#!/usr/bin/env bash
# Start a one-node Slurm on loopback, run the given command beside it, and stop it.
source "$(dirname "$0")/sandbox.sh"

# Snakemake's jobs drop SLURM_CONF, so the settings take the usual place, for this namespace alone.
mount --bind "$work" /etc/slurm
unset SLURM_CONF
chmod 755 "$work"
mkdir "$work/state" "$work/spool"
(umask 077 && head -c 128 /dev/urandom >"$work/munge.key")
echo CgroupPlugin=cgroup/v1 >"$work/cgroup.conf" # unused, but the default one would ask for systemd
cat >"$work/slurm.conf" <<END
ClusterName=bneat
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MinJobAge=43200
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$((2 * $(env -u OMP_NUM_THREADS nproc))) RealMemory=16000
PartitionName=main Nodes=localhost Default=YES State=UP
END

munged --foreground --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munged.pid" --seed-file "$work/munged.seed" >"$work/munged.log" 2>&1 &
wait_for munge munge --no-input --socket "$work/munge.socket"
slurmctld -D >"$work/slurmctld.log" 2>&1 &
slurmd -D -N localhost >"$work/slurmd.log" 2>&1 &
node_is_idle() { [ "$(sinfo --noheader --format %T)" = idle ]; }
wait_for Slurm node_is_idle

"$@"
echo "Slurm completed $(squeue --noheader --states completed | wc -l) jobs."
