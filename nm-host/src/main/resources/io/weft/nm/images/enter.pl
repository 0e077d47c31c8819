# Runs a command in an image, with its user's ids, no capabilities and the container's variables.
#
#   enter.pl PRCTL_NUMBER start UNSHARE_NUMBER UID GID COMMAND...      the first program in an image
#   enter.pl PRCTL_NUMBER join SETNS_NUMBER BUNDLE FOLDER COMMAND...   from the node, at any later time
my ($prctl, $step, $call, @details) = splice(@ARGV, 0, 5);
my ($CLONE_NEWUSER, $CLONE_NEWIPC, $CLONE_NEWNS) = (0x10000000, 0x8000000, 0x20000);
my ($PIDFD_OPEN, $PR_CAPBSET_DROP, $ENOENT) = (434, 24, 2);

sub give_up {
  print STDERR "weft: $_[1]\n";
  exit $_[0];
}

# runc insists on a user with the id 0, and an account can map no other id than its own. So the
# runtime makes the account 0, and a further user namespace turns it back.
sub start {
  my ($uid, $gid) = @_;
  syscall($call + 0, $CLONE_NEWUSER) == 0 or give_up(125, "no user namespace can be made: $!");
  for (['setgroups', 'deny'], ['uid_map', "$uid 0 1"], ['gid_map', "$gid 0 1"]) {
    my $file;
    open($file, '>', "/proc/self/$$_[0]") && syswrite($file, $$_[1])
      or give_up(125, "$$_[0] cannot be written: $!");
  }
  # The variables come disguised, since they could upset the node's Perl.
  return map { /^WEFT_SET_(.*)/s ? ($1, delete $ENV{$_}) : () } keys %ENV;
}

# The namespaces have different owners, so they can be entered only all at once.
sub join_running {
  my ($bundle, $folder) = @_;
  my ($pid, $variables) = map {
    open(my $file, '<', "$bundle/$_") or give_up(125, 'the command has not started yet');
    local $/;
    scalar <$file>;
  } 'pid', 'variables';
  my $process = syscall($PIDFD_OPEN, $pid + 0, 0);
  $process >= 0 && syscall($call + 0, $process, $CLONE_NEWUSER | $CLONE_NEWIPC | $CLONE_NEWNS) == 0
    && chdir($folder) or give_up(125, "the container cannot be entered: $!");
  return map { split(/=/, $_, 2) } split(/\0/, $variables);
}

my %variables = $step eq 'start' ? start(@details) : join_running(@details);
delete @ENV{'HOME', 'PATH'};
%ENV = (%variables, %ENV);
syscall($prctl + 0, $PR_CAPBSET_DROP, $_ + 0, 0, 0, 0) for 0 .. 63;

my $program = $ARGV[0];
my $start = '';
if ($program =~ m{/} && -f $program && open(my $file, '<', $program)) {
  read($file, $start, 1000);
  close($file);
}
my $windows = "$program has Windows line ends (CRLF). Convert it with dos2unix.";
# env would start, and then miss a program whose name ends in a carriage return.
give_up(127, $windows) if $start =~ m{^#! *\S*/env +\w.*\r\n};
exec { $program } @ARGV;
give_up(126, "$program cannot be run: $!") if $! != $ENOENT;
give_up(127, "$program is in the working folder, which is not on the PATH. Write ./$program.")
  if $program !~ m{/} && -f $program;
give_up(127, "$program is not in the image") if $start eq '';
give_up(127, $windows) if $start =~ /^#!.*\r\n/;
give_up(127, "$program is to be run by $1, which the image does not have.") if $start =~ /^#!\s*(\S+)/;
give_up(127, "$program was built for a C library that the image does not have.");
