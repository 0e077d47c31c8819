package io.weft.nm.core;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.common.security.SigningKey;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.core.Launcher.Inspection;
import io.weft.nm.core.Launcher.LaunchedContainer;
import io.weft.proto.ContainerExit;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LocalContainerRecord;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeWelcome;
import io.weft.proto.StagingFolderProto;
import io.weft.proto.TermsRecord;
import io.weft.proto.Usage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A network, a disk and one container's process, each of which moves only when told to. */
final class FakeNodeServices
    implements ResourceManagerConnector,
        Localizer,
        Launcher,
        Launcher.LaunchedContainer,
        NodeStateStore,
        HealthCheck,
        NodeCore.Host {
  final List<String> calls = new ArrayList<>();
  final CompletableFuture<ContainerExit> exit = new CompletableFuture<>();
  final Map<ContainerId, LocalContainerRecord> records = new LinkedHashMap<>();
  int streamsOpened;

  /** Until this completes, writes take no effect. */
  CompletableFuture<Void> disk = CompletableFuture.completedFuture(null);

  private TermsRecord terms = TermsRecord.getDefaultInstance();
  private boolean begun;

  private final CompletableFuture<ContainerFolders> localized = new CompletableFuture<>();
  private final CompletableFuture<LaunchedContainer> launched = new CompletableFuture<>();
  private final List<NodeMessage> sent = new ArrayList<>();
  private Consumer<NodeOrder> onOrder;
  private Consumer<WeftException> onBreak;

  void welcome(long epoch) {
    order(
        NodeOrder.newBuilder()
            .setEpoch(epoch)
            .setWelcome(
                NodeWelcome.newBuilder()
                    .setNodeKey(SigningKey.generate().toProto())
                    .setHeartbeatIntervalMs(1_000)));
  }

  void order(NodeOrder.Builder order) {
    onOrder.accept(order.build());
  }

  void breakStream(WeftException cause) {
    onBreak.accept(cause);
  }

  void finishLocalizing() {
    Path nowhere = Path.of("/nowhere");
    localized.complete(new ContainerFolders(UnixAccount.OWN, nowhere, nowhere, nowhere, List.of()));
  }

  /** What a successor would find, and be surrounded by. */
  FakeNodeServices afterCrash() {
    FakeNodeServices next = new FakeNodeServices();
    next.records.putAll(records);
    next.terms = terms;
    next.begun = begun;
    return next;
  }

  RecoveredState recovered() {
    return new RecoveredState(terms, List.copyOf(records.values()), List.of());
  }

  void finishLaunching() {
    begun = true;
    launched.complete(this);
  }

  /** Of the latest stream. */
  NodeRegistration registration() {
    return sent.get(0).getRegistration();
  }

  /** In the latest stream's heartbeats. */
  String reportedHealthProblem() {
    return sent.get(sent.size() - 1).getHeartbeat().getHealthProblem();
  }

  NodeHeartbeat firstHeartbeat() {
    return sent.get(1).getHeartbeat();
  }

  List<GrantIdentifier> started() {
    return sent.stream()
        .flatMap(message -> message.getHeartbeat().getStartedList().stream())
        .toList();
  }

  List<ContainerExit> exits() {
    return sent.stream()
        .flatMap(message -> message.getHeartbeat().getExitsList().stream())
        .toList();
  }

  @Override
  public Stream open(Consumer<NodeOrder> orders, Consumer<WeftException> breaks) {
    streamsOpened++;
    sent.clear();
    onOrder = orders;
    onBreak = breaks;
    return new Stream() {
      @Override
      public void send(NodeMessage message) {
        sent.add(message);
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public CompletableFuture<ContainerFolders> localize(ContainerPlan plan) {
    calls.add("localize");
    return localized;
  }

  @Override
  public void release(ContainerId container) {
    calls.add("release");
  }

  @Override
  public void applicationFinished(ApplicationId application) {
    calls.add("finish");
  }

  @Override
  public CompletableFuture<LaunchedContainer> launch(
      ContainerPlan plan, ContainerFolders workspace) {
    calls.add("launch");
    return launched;
  }

  @Override
  public Optional<LaunchedContainer> adopt(ContainerId container) {
    return begun ? Optional.of(this) : Optional.empty();
  }

  @Override
  public void renewLease(long untilMs) {}

  @Override
  public void forget(ContainerId container) {
    begun = false;
  }

  @Override
  public CompletableFuture<Void> write(LocalContainerRecord record) {
    disk =
        disk.thenRun(() -> records.put(ContainerId.from(record.getGrant().getContainer()), record));
    return disk;
  }

  @Override
  public void erase(ContainerId container) {
    records.remove(container);
  }

  @Override
  public void writeTerms(TermsRecord latest) {
    terms = latest;
  }

  @Override
  public CompletableFuture<ContainerExit> exit() {
    return exit;
  }

  @Override
  public CompletableFuture<Inspection> inspect() {
    return CompletableFuture.completedFuture(
        new Inspection(Usage.getDefaultInstance(), Optional.empty()));
  }

  @Override
  public void terminate() {
    calls.add("terminate");
  }

  @Override
  public CompletableFuture<Void> resize(Resources size) {
    calls.add("resize to " + size.memoryMb());
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public void kill() {
    calls.add("kill");
  }

  @Override
  public CompletableFuture<String> problem(NodeWelcome cluster) {
    return CompletableFuture.completedFuture("");
  }

  @Override
  public void welcomed(NodeWelcome welcome) {}

  @Override
  public void refused(WeftException refusal) {
    throw refusal;
  }

  @Override
  public CompletableFuture<Void> discardStaging(StagingFolderProto folder) {
    return CompletableFuture.failedFuture(new AssertionError("No test here stages anything"));
  }
}
