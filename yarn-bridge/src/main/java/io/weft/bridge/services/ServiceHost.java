package io.weft.bridge.services;

import com.google.common.base.Throwables;
import com.google.protobuf.ByteString;
import io.weft.common.loop.Clock;
import io.weft.common.loop.DaemonThreads;
import io.weft.nm.auxiliary.ServiceDefinition;
import io.weft.proto.ServiceAnswer;
import io.weft.proto.ServiceEvents;
import io.weft.proto.ServiceSetup;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The program that runs one of YARN's auxiliary services. It serves one node after another. */
public final class ServiceHost {
  private static final Logger LOG = LoggerFactory.getLogger(ServiceHost.class);

  private final long startedAtMs = Clock.SYSTEM.wallMs();
  private final AuxiliaryService service;
  private final ServiceNotifier notifier;

  private ServiceHost(ServiceSetup setup) throws IOException, ReflectiveOperationException {
    OwnerCheckedFiles.install(setup.getSeparateAccounts());
    // The account may have no name to log in with, and never has the node's keytab.
    UserGroupInformation.setConfiguration(new Configuration(false));
    UserGroupInformation.setLoginUser(UserGroupInformation.createRemoteUser(setup.getName()));

    Class<? extends AuxiliaryService> type = ServiceClasses.load(setup);
    Thread.currentThread().setContextClassLoader(type.getClassLoader());
    YarnLocalFolders folders = new YarnLocalFolders(setup.getDisksList());
    Configuration configuration = configurationOf(setup);
    configuration.set(YarnConfiguration.NM_LOCAL_DIRS, folders.commaSeparated());

    this.service = ReflectionUtils.newInstance(type, configuration);
    this.notifier = new ServiceNotifier(service, folders);
    service.setAuxiliaryLocalPathHandler(folders);
    if (setup.getRecovers()) {
      Path recovery =
          Files.createDirectories(Path.of(setup.getDisks(0).getOwnFolder(), "recovery"));
      service.setRecoveryPath(new org.apache.hadoop.fs.Path(recovery.toString()));
    }
    service.init(configuration);
    // Spark's service notes a failure, such as a port that is taken, and then seems to run.
    if (service.getFailureCause() != null) {
      throw new IllegalStateException(service.getFailureCause());
    }
    service.start();
  }

  public static void main(String[] arguments) throws IOException {
    ServiceSetup setup = ServiceSetup.parseDelimitedFrom(System.in);
    if (setup == null) {
      return;
    }
    Path socket = Path.of(ServiceDefinition.SOCKET);
    try (ServerSocketChannel control = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      Files.deleteIfExists(socket);
      control.bind(UnixDomainSocketAddress.of(socket));
      ServiceHost host;
      try {
        host = new ServiceHost(setup);
      } catch (Exception | LinkageError e) {
        LOG.error("The service cannot start", e);
        ServiceAnswer refusal =
            ServiceAnswer.newBuilder().setFailure(describe(setup.getName(), e)).build();
        converse(control, events -> refusal);
        return;
      }
      host.exitWithService();
      while (true) {
        converse(control, host::answer);
      }
    } catch (IOException | RuntimeException | Error e) {
      LOG.error(
          "The service's account cannot work in {}: {}",
          setup.getDisks(0).getOwnFolder(),
          e.toString());
    } finally {
      // The service may have left threads that would keep the process alive.
      Runtime.getRuntime().halt(1);
    }
  }

  /** The node's settings are a resource, so that a service's own file can override them. */
  private static Configuration configurationOf(ServiceSetup setup) {
    Configuration site = new Configuration(false);
    if (setup.getSeparateAccounts()) {
      // Spark's service would otherwise hand any user's output to anybody.
      site.setBoolean("spark.authenticate", true);
    }
    setup.getSettingsMap().forEach(site::set);
    Configuration configuration = new YarnConfiguration();
    configuration.addResource(site);
    return configuration;
  }

  /** A service that stops by itself is of no more use, and the node starts another. */
  private void exitWithService() {
    Thread stop = DaemonThreads.named("service shutdown").newThread(service::stop);
    Runtime.getRuntime().addShutdownHook(stop);
    service.registerServiceListener(
        changed -> {
          if (changed.isInState(Service.STATE.STOPPED) && Thread.currentThread() != stop) {
            LOG.error("The service has stopped by itself", changed.getFailureCause());
            Runtime.getRuntime().halt(1);
          }
        });
  }

  private ServiceAnswer answer(ServiceEvents events) {
    notifier.tell(events);
    ByteBuffer metadata = service.getMetaData();
    return ServiceAnswer.newBuilder()
        .setMetadata(
            metadata == null ? ByteString.EMPTY : ByteString.copyFrom(metadata.duplicate()))
        .setStartedAtMs(startedAtMs)
        .build();
  }

  /** Returns once that node has gone. */
  private static void converse(
      ServerSocketChannel control, Function<ServiceEvents, ServiceAnswer> answer)
      throws IOException {
    SocketChannel node = control.accept();
    try (node) {
      for (ServiceEvents events = read(node); events != null; events = read(node)) {
        answer.apply(events).writeDelimitedTo(Channels.newOutputStream(node));
      }
    } catch (IOException e) {
      LOG.info("The NodeManager has gone: {}", e.toString());
    }
  }

  private static ServiceEvents read(SocketChannel node) throws IOException {
    return ServiceEvents.parseDelimitedFrom(Channels.newInputStream(node));
  }

  /** Our own messages are whole. Hadoop wraps a service's failure several times. */
  private static String describe(String service, Throwable failure) {
    if (failure.getClass() == IOException.class) {
      return String.valueOf(failure.getMessage());
    }
    Throwable cause = Throwables.getRootCause(failure);
    return cause instanceof ClassNotFoundException
        ? ServiceClasses.describeMissing(service, cause)
        : cause.toString();
  }
}
