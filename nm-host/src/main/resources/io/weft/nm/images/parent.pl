# The parent of a command in an image. It exits as the command does.
#
#   parent.pl PID_FILE GUARD_CGROUPS PRCTL_NUMBER RUNTIME_COMMAND...
#
# A runtime that stayed in the foreground would pass on each signal that the command has had
# already. So it detaches, and this process inherits the command, which no shell could do.
my ($pid_file, $guard_cgroups, $prctl, @runtime) = @ARGV;
my ($PR_SET_CHILD_SUBREAPER, $MOUNT_SETATTR, $AT_FDCWD, $AT_RECURSIVE) = (36, 442, -100, 0x8000);

sub give_up {
  print STDERR "weft: @_\n";
  exit 125;
}

syscall($prctl + 0, $PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0 or give_up("prctl failed: $!");
if ($guard_cgroups) {
  my ($cgroups, $read_only) = ('/sys/fs/cgroup', pack('Q4', 1, 0, 0, 0));
  syscall($MOUNT_SETATTR, $AT_FDCWD, $cgroups, $AT_RECURSIVE, $read_only, length $read_only) == 0
    or give_up("$cgroups cannot be made read-only: $!");
}

$0 = 'weft-image-parent';
my $stopped;
$SIG{TERM} = sub { $stopped = 1 };
if (system { $runtime[0] } @runtime) {
  exit 128 + 15 if $stopped;
  give_up('the image could not be started');
}

open(my $file, '<', $pid_file) or give_up("$pid_file cannot be read: $!");
my $command = <$file> + 0 or give_up('the runtime named no process');
my $ended;
1 while ($ended = wait) > 0 && $ended != $command;
give_up('the exit code of the command is lost') if $ended != $command;
my $status = $? & 127 ? 128 + ($? & 127) : $? >> 8;
if ($stopped) {
  # A program may still be saving its state under a shell that died.
  1 while wait > 0;
} else {
  # What the command left running would hold its output open.
  kill 'TERM', -$command;
}
exit $status;
