# Attaches a BPF program to a cgroup of version 2 that denies it some character devices. The program
# stays until the cgroup is removed. The numbers are those of linux/bpf.h.
#
#   deny-devices.pl BPF_SYSCALL CGROUP_FOLDER MAJOR MINOR...
use strict;

my ($bpf, $folder, $major, @minors) = @ARGV;

my ($LOAD_WORD, $AND, $SET, $SKIP_IF_EQUAL, $SKIP_UNLESS_EQUAL, $EXIT) = (0x61, 0x57, 0xb7, 0x15, 0x55, 0x95);
my ($PROG_LOAD, $PROG_ATTACH, $PROG_TYPE_CGROUP_DEVICE, $CGROUP_DEVICE, $ALLOW_MULTI) = (5, 8, 15, 6, 2);
my $CHARACTER_DEVICE = 2;

sub instruction {
  my ($code, $target, $source, $offset, $value) = @_;
  return pack "CCsl", $code, $source << 4 | $target, $offset, $value;
}

sub address { return unpack "Q", pack "P", $_[0] }

sub verdict { return instruction($SET, 0, 0, 0, $_[0]), instruction($EXIT, 0, 0, 0, 0) }

# Register 1 points to three words: the access and the device's type, its major, and its minor.
my @program = (
  instruction($LOAD_WORD, 2, 1, 0, 0),
  instruction($AND, 2, 0, 0, 0xffff),
  instruction($SKIP_UNLESS_EQUAL, 2, 0, @minors + 3, $CHARACTER_DEVICE),
  instruction($LOAD_WORD, 2, 1, 4, 0),
  instruction($SKIP_UNLESS_EQUAL, 2, 0, @minors + 1, $major),
  instruction($LOAD_WORD, 2, 1, 8, 0),
  (map { instruction($SKIP_IF_EQUAL, 2, 0, $#minors - $_ + 2, $minors[$_]) } 0 .. $#minors),
  verdict(1),
  verdict(0),
);
my ($code, $license) = (join("", @program), "\0");

my $load = pack "LLQQ", $PROG_TYPE_CGROUP_DEVICE, scalar @program, address($code), address($license);
my $loaded = syscall $bpf + 0, $PROG_LOAD, $load, length $load;
$loaded >= 0 or die "the kernel refuses a device filter ($!)\n";

# ALLOW_MULTI keeps the filters of systemd and of an OCI runtime in force beside this one.
open my $cgroup, "<", $folder or die "cannot open $folder ($!)\n";
my $attach = pack "LLLL", fileno $cgroup, $loaded, $CGROUP_DEVICE, $ALLOW_MULTI;
syscall($bpf + 0, $PROG_ATTACH, $attach, length $attach) == 0
  or die "cannot attach a device filter to $folder ($!)\n";
