package io.weft.nm.gpus;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import io.weft.common.config.Settings;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.SystemPrograms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** NVIDIA's driver, as its own programs show it. */
final class NvidiaDriver {
  private static final Logger LOG = LoggerFactory.getLogger(NvidiaDriver.class);
  private static final Pattern REPORTED_GPU = Pattern.compile("(?s)<gpu[ >].*?</gpu>");

  private static final Pattern UTILIZATION = Pattern.compile("(?m)^(GPU-[\\w-]+), *(\\d{1,3})$");

  /** Without the persistence daemon, each GPU takes seconds to wake. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Path smi;
  private final boolean named;

  NvidiaDriver(Settings settings) {
    Path program = Path.of(settings.get(GpuKeys.DISCOVERY_PROGRAM));
    this.smi = Files.isDirectory(program) ? program.resolve("nvidia-smi") : program;
    this.named = settings.isSet(GpuKeys.DISCOVERY_PROGRAM);
  }

  /** The device nodes are no sign of it: after a boot there are none until a program makes them. */
  boolean isInstalled() {
    return named
        || Files.exists(Path.of("/proc/driver/nvidia"))
        || Splitter.on(':')
            .splitToStream(System.getenv().getOrDefault("PATH", ""))
            .anyMatch(folder -> Files.isExecutable(Path.of(folder).resolve(smi)));
  }

  /** The whole GPUs. Asking also loads the driver, and makes their device nodes. */
  List<Gpu> gpus() throws IOException {
    SystemPrograms.Result result =
        SystemPrograms.run(List.of(smi.toString(), "-q", "-x"), PATIENCE);
    // The exit code can be that of a warning, such as of a damaged infoROM.
    List<String> reports =
        REPORTED_GPU.matcher(result.output()).results().map(MatchResult::group).toList();
    if (reports.isEmpty()) {
      String said = result.output().strip().lines().findFirst().orElse("it printed nothing");
      throw new IOException(smi + " reports no GPU: " + said);
    }
    List<Gpu> gpus = new ArrayList<>();
    for (int index = 0; index < reports.size(); index++) {
      String report = reports.get(index);
      Optional<Integer> minor = element(report, "minor_number").map(Ints::tryParse);
      Optional<String> uuid = element(report, "uuid").filter(text -> text.matches("GPU-[\\w-]+"));
      if (element(report, "current_mig").equals(Optional.of("Enabled"))) {
        LOG.warn(
            "GPU {} is not offered, since it is in MIG mode. To use it, turn that off.", index);
      } else if (minor.isEmpty() || uuid.isEmpty()) {
        LOG.warn("GPU {} is not offered, since {} gives no minor number or UUID.", index, smi);
      } else {
        gpus.add(new Gpu(index, minor.get(), uuid));
      }
    }
    return gpus;
  }

  /** By UUID, the share of the last second or so in which each GPU ran a kernel. */
  Map<String, Double> utilization() throws IOException {
    List<String> query =
        List.of(
            smi.toString(), "--query-gpu=uuid,utilization.gpu", "--format=csv,noheader,nounits");
    String output = SystemPrograms.run(query, PATIENCE).output();
    Map<String, Double> busy = new HashMap<>();
    UTILIZATION
        .matcher(output)
        .results()
        .forEach(line -> busy.put(line.group(1), Integer.parseInt(line.group(2)) / 100.0));
    if (busy.isEmpty()) {
      throw new IOException(output.strip().lines().findFirst().orElse("it printed nothing"));
    }
    return busy;
  }

  /**
   * CUDA needs /dev/nvidia-uvm, which nvidia-smi does not make. It would make it with a setuid
   * program, but a container can gain no privileges.
   */
  void loadUnifiedMemory() {
    if (!Files.exists(Path.of("/dev/nvidia-uvm"))) {
      Path beside = smi.resolveSibling("nvidia-modprobe");
      String program = Files.isExecutable(beside) ? beside.toString() : "nvidia-modprobe";
      BlockingThreads.attempt(
          "make /dev/nvidia-uvm, without which CUDA does not start",
          () -> SystemPrograms.output(program, "-u", "-c=0"));
    }
  }

  private static Optional<String> element(String report, String name) {
    return Pattern.compile("<" + name + ">([^<]*)<")
        .matcher(report)
        .results()
        .findFirst()
        .map(found -> found.group(1).strip());
  }
}
