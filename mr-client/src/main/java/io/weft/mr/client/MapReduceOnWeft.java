package io.weft.mr.client;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.loop.DaemonThreads;
import java.io.IOException;
import java.io.OutputStream;
import java.security.NoSuchAlgorithmException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import javax.crypto.KeyGenerator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.util.ConfigUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes Hadoop's client, in this process, run every job on weft. */
public final class MapReduceOnWeft {
  record Installed(Supplier<ClusterConnection> connection, JobListener listener) {}

  private static volatile @Nullable Installed installed;

  private MapReduceOnWeft() {}

  /**
   * To be called before a job's driver starts, which then reads {@code mapreduce.framework.name} as
   * on a YARN cluster, whatever the site files say.
   *
   * @param cluster is called on another thread, at once. If that or connecting fails, the driver's
   *     submission fails with the same cause.
   */
  public static void install(Supplier<ClusterAccess> cluster, JobListener listener) {
    // A sign-in has to wait, because the driver may yet log in from a keytab.
    FutureTask<Optional<ClusterConnection>> early =
        new FutureTask<>(
            () ->
                Optional.of(cluster.get())
                    .filter(access -> !access.signsIn())
                    .map(ClusterConnection::open));
    FutureTask<ClusterConnection> late = connectionTo(cluster);
    DaemonThreads.named("connect").newThread(early).start();
    DaemonThreads.named("warm-up").newThread(MapReduceOnWeft::warmUp).start();
    installConnection(() -> await(early).orElseGet(() -> await(late)), listener);
  }

  /** The same, but {@code cluster} is not called until the program first needs it. */
  public static void installLazily(Supplier<ClusterAccess> cluster, JobListener listener) {
    FutureTask<ClusterConnection> connection = connectionTo(cluster);
    installConnection(() -> await(connection), listener);
  }

  private static void installConnection(
      Supplier<ClusterConnection> connection, JobListener listener) {
    installed = new Installed(connection, listener);
    // Each resource that is added later makes every configuration parse all of them again.
    ConfigUtil.loadResources();
    Configuration.addDefaultResource("weft-framework.xml");
    useFastLocalFiles();
  }

  private static FutureTask<ClusterConnection> connectionTo(Supplier<ClusterAccess> cluster) {
    return new FutureTask<>(() -> ClusterConnection.open(cluster.get()));
  }

  /** Selects weft's {@code file://} for this process, unless the operator has chosen another. */
  public static void useFastLocalFiles() {
    Configuration site = new Configuration(false);
    site.addResource("core-site.xml");
    if (site.get("fs.file.impl") == null) {
      Configuration.addDefaultResource("weft-local-files.xml");
    }
  }

  /** Starts, on another processor, what Hadoop's client would start one by one as it submits. */
  private static void warmUp() {
    try {
      KeyGenerator.getInstance("HmacSHA1").generateKey();
      Configuration sample = new Configuration(false);
      sample.set("key", "value");
      sample.writeXml(OutputStream.nullOutputStream());
    } catch (IOException | NoSuchAlgorithmException e) {
      LoggerFactory.getLogger(MapReduceOnWeft.class).debug("The submission will fail likewise", e);
    }
  }

  static Optional<Installed> installed() {
    return Optional.ofNullable(installed);
  }

  private static <T> T await(FutureTask<T> connection) {
    connection.run(); // Does nothing if it has been started.
    try {
      return Objects.requireNonNull(Futures.getUnchecked(connection));
    } catch (UncheckedExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
