package io.weft.rm;

import io.weft.common.authority.AuditLog;
import io.weft.common.cluster.ClusterFinder;
import io.weft.common.cluster.ExpiryWarnings;
import io.weft.common.cluster.ServerBindings;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.kerberos.DaemonLogin;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.loop.ThreadEventLoop;
import io.weft.common.rpc.Binding;
import io.weft.common.rpc.GrpcHealthService;
import io.weft.common.rpc.Keyring;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.rpc.RpcServer;
import io.weft.common.rpc.ServerLimits;
import io.weft.common.security.RootSecrets;
import io.weft.proto.Standing;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.core.CoreRecovery;
import io.weft.rm.delegation.DelegationServices;
import io.weft.rm.election.KnownLeader;
import io.weft.rm.election.Leadership;
import io.weft.rm.hosts.HostConfiguration;
import io.weft.rm.keys.KeyStateFile;
import io.weft.rm.rpc.GrpcFrontEnd;
import io.weft.rm.rpc.GrpcSignIn;
import io.weft.rm.service.FrontEnd;
import io.weft.rm.service.FrontEndContext;
import io.weft.rm.service.ResourceManagerService;
import io.weft.rm.store.ZooKeeperConnection;
import io.weft.rm.term.ResourceManagerLimits;
import io.weft.rm.term.Term;
import io.weft.rm.users.TicketSignIn;
import io.weft.rm.users.UserResolver;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The daemon. Its servers and its event loop last as long as it does, and each term of leadership
 * has a core of its own behind them.
 */
public final class ResourceManager implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ResourceManager.class);
  private static final int LOOKUP_THREADS = 4;
  private static final int MAX_WAITING_REQUESTS = 10_000;

  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private final ThreadEventLoop loop =
      new ThreadEventLoop("ResourceManager", MAX_WAITING_REQUESTS, this::stopOnFault);
  private final KnownLeader knownLeader = new KnownLeader(loop);
  private final CoreAccess access = new CoreAccess(loop, knownLeader::refusal);
  private final Leadership leadership = new Leadership(access, knownLeader, this::stopOnFault);
  private final Executor background =
      work -> DaemonThreads.named("background").newThread(work).start();

  /** Closed last to first. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  private Endpoint endpoint = Endpoint.ANY_LOOPBACK_PORT;
  private List<Endpoint> addresses = List.of();
  private volatile @Nullable Throwable fault;
  private volatile boolean closing;

  private ResourceManager() {}

  /** Returns once it serves or, if it is one of several, once it stands for election. */
  public static ResourceManager start(Settings settings, WeftHome home, List<FrontEnd> frontEnds) {
    ResourceManager daemon = new ResourceManager();
    try {
      daemon.open(HaMembership.of(settings, home), frontEnds);
    } catch (RuntimeException e) {
      daemon.close();
      throw e instanceof CompletionException ? RpcErrors.fromWire(e) : e;
    }
    return daemon;
  }

  /** With the real port, if the system chose it. */
  public Endpoint endpoint() {
    return endpoint;
  }

  /** Of all the cluster's ResourceManagers. */
  public List<Endpoint> addresses() {
    return addresses;
  }

  public Standing standing() {
    return knownLeader.current();
  }

  /** Completes once it has stopped: exceptionally if a fault stopped it. */
  public CompletableFuture<Void> stopped() {
    return stopped;
  }

  /** Containers run on. A standby takes them over at once, or else the next to start does. */
  @Override
  public synchronized void close() {
    closing = true;
    leadership.close();
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        LOG.warn("Part of the ResourceManager did not stop cleanly", e);
      }
    }
    loop.close();
    AuditLog.LOG.endPeriod();
    Throwable cause = fault;
    if (cause == null) {
      stopped.complete(null);
    } else {
      stopped.completeExceptionally(cause);
    }
  }

  private synchronized void open(HaMembership self, List<FrontEnd> frontEnds) {
    Settings settings = self.settings();
    ResourceManagerLimits limits = ResourceManagerLimits.from(settings);
    RootSecrets secrets = KeyStateFile.unretiredSecrets(self.home());

    if (KerberosKeys.isEnabled(settings)) {
      parts.push(DaemonLogin.start(settings, self.principal()));
    }
    parts.push(HomeLock.acquire(self.home(), self.stateFolder()));
    // Most of a start is loading classes, and ZooKeeper and gRPC have few in common.
    CompletableFuture<ZooKeeperConnection> ensemble = connectInBackground(self, secrets);
    HostConfiguration hosts =
        new HostConfiguration(settings, workers("host lookups", LOOKUP_THREADS));
    Keyring verifier = Keyring.rootedIn(secrets);
    UserResolver users =
        new UserResolver(settings, verifier, workers("group lookups", LOOKUP_THREADS));
    knownLeader.advertise(candidate -> candidate.setId(self.id()));
    FrontEndContext daemon = listen(self, secrets, verifier, hosts, users);
    URI clusterDirectory =
        ClusterDirectoryCreator.prepare(settings, self.home(), secrets.clusterId());
    knownLeader.advertise(candidate -> candidate.setClusterDir(clusterDirectory.toString()));
    Optional<DelegationServices> delegation =
        KerberosKeys.isEnabled(settings)
            ? Optional.of(DelegationServices.of(settings, clusterDirectory, this::workers))
            : Optional.empty();
    CoreRecovery.TermFactory terms =
        (stored, termLoop, store) ->
            new Term(
                stored.epoch(),
                stored.clusterTimestamp(),
                secrets,
                clusterDirectory,
                addresses,
                knownLeader::current,
                limits,
                termLoop,
                store,
                delegation);
    KeyStateFile keyFile = new KeyStateFile(self.home());
    parts.push(keyFile::save);
    Optional<SharedKeyFile> sharedKeys = SharedKeyFile.of(settings, self.home());
    sharedKeys.flatMap(SharedKeyFile::read).ifPresent(keyFile::learn);
    Runnable save =
        () -> {
          keyFile.save();
          sharedKeys.ifPresent(shared -> shared.merge(keyFile));
        };
    CoreRecovery recovery =
        new CoreRecovery(
            settings,
            hosts,
            users,
            daemon.verifier(),
            keyFile,
            () -> background.execute(save),
            terms);

    frontEnds.forEach(frontEnd -> parts.push(frontEnd.start(daemon)));
    knownLeader.finishAdvertising();
    lead(self, ensemble.join(), recovery);
  }

  private void lead(HaMembership self, ZooKeeperConnection ensemble, CoreRecovery recovery) {
    Optional<String> clusterName = self.clusterName();
    if (clusterName.isEmpty()) {
      leadership.leadUnopposed(ensemble, recovery).join();
      return;
    }
    knownLeader.advertise(candidate -> candidate.setHome(self.homeHash()));
    Runnable admission =
        () -> {
          ensemble.requireOwnerOf(clusterName.get());
          new EnsembleMarkerFile(self.settings(), self.home(), ensemble).prepareStore();
        };
    leadership.standForElection(ensemble, admission, recovery).join();
  }

  private CompletableFuture<ZooKeeperConnection> connectInBackground(
      HaMembership self, RootSecrets secrets) {
    CompletableFuture<ZooKeeperConnection> connected =
        CompletableFuture.supplyAsync(
            () ->
                ZooKeeperConnection.connect(
                    self.settings(),
                    self.home().credentials(),
                    secrets,
                    self.stateFolder(),
                    this::stopOnFault),
            background);
    CompletableFuture<ZooKeeperConnection> ready =
        connected.thenApply(
            ensemble -> {
              if (self.group().isEmpty()) {
                new EnsembleMarkerFile(self.settings(), self.home(), ensemble).prepareStore();
              }
              return ensemble;
            });
    parts.push(
        () -> {
          ready.exceptionally(reportedElsewhere -> null).join();
          if (!connected.isCompletedExceptionally()) {
            connected.join().close();
          }
        });
    return ready;
  }

  private ExecutorService workers(String purpose, int threads) {
    ExecutorService pool = DaemonThreads.boundedPool(purpose, threads);
    parts.push(pool::shutdownNow);
    return pool;
  }

  private FrontEndContext listen(
      HaMembership self,
      RootSecrets secrets,
      Keyring verifier,
      HostConfiguration hosts,
      UserResolver users) {
    Settings settings = self.settings();
    ResourceManagerService service =
        new ResourceManagerService(
            settings, access, hosts, users, leadership, workers("reloads", 1));
    Binding binding =
        new ServerBindings(settings, self.home().credentials())
            .resourceManager(ClusterFinder.listenAddress(settings));
    parts.push(new ExpiryWarnings(binding.identity(), Optional.empty()));
    RpcServer.Builder port = RpcServer.on(binding).within(ServerLimits.from(settings));
    Optional<TicketSignIn> signIn = Optional.empty();
    if (KerberosKeys.isEnabled(settings)) {
      signIn =
          Optional.of(
              new TicketSignIn(secrets.newest(), verifier, settings.get(KerberosKeys.TOKEN_LIFE)));
      GrpcSignIn.addTo(
          port, self.principal(), signIn.get(), service, workers("sign-ins", LOOKUP_THREADS));
    }
    RpcServer server =
        new GrpcFrontEnd(service, access, knownLeader)
            .addTo(port, verifier)
            .serve(new GrpcHealthService(access::isOpen), verifier, GrpcHealthService.RULES)
            .start();
    parts.push(server);
    endpoint = server.endpoint();
    addresses = self.addresses(endpoint);
    knownLeader.advertise(candidate -> candidate.setAddress(endpoint.toString()));
    return new FrontEndContext(
        settings,
        self.home(),
        self.stateFolder(),
        endpoint,
        verifier,
        service,
        access,
        knownLeader,
        signIn);
  }

  private void stopOnFault(Throwable cause) {
    if (fault == null && !closing) {
      fault = cause;
      access.shut();
      if (!(cause instanceof WeftException)) {
        LOG.error("The ResourceManager stops after a fault of its own", cause);
      }
      background.execute(this::close);
    }
  }
}
