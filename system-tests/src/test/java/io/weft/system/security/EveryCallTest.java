package io.weft.system.security;

import static io.grpc.Status.Code.PERMISSION_DENIED;
import static io.grpc.Status.Code.UNAUTHENTICATED;
import static io.grpc.Status.Code.UNIMPLEMENTED;
import static io.weft.proto.Role.ADMINISTRATOR;
import static io.weft.proto.Role.APPLICATION_MASTER;
import static io.weft.proto.Role.NODE;
import static io.weft.proto.Role.TASK;
import static io.weft.proto.Role.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.common.reflect.ClassPath;
import com.google.protobuf.ByteString;
import io.grpc.MethodDescriptor;
import io.grpc.ServiceDescriptor;
import io.grpc.Status;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.Endpoint;
import io.weft.common.ids.NodeId;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.mr.shuffle.ShuffleSecret;
import io.weft.nm.web.NodeRoute;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.HealthGrpc;
import io.weft.proto.Role;
import io.weft.proto.SignInRequest;
import io.weft.proto.SignInServiceGrpc;
import io.weft.proto.SignedProto;
import io.weft.proto.TokenIdentifier;
import io.weft.proto.mr.WorkerBootstrap;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RestCaller;
import io.weft.system.cluster.TestCluster;
import io.weft.system.kerberos.KerberizedCluster;
import io.weft.system.kerberos.Realm;
import io.weft.system.kerberos.SignInSecrets;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Finds every method in the protocols, and every route of a node's web server, and tries it on a
 * live server with every kind of bad token. Who may call what is stated here a second time, so a
 * method with no rule, or a loose one, fails.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class EveryCallTest {
  private static final Set<Role> USERS = Set.of(USER, ADMINISTRATOR);
  private static final String WORKERS = "WorkerService";
  private static final String OPEN = "grpc.health.v1.Health/Check";

  /** It is served only under Kerberos, and has a test of its own. */
  private static final String SIGN_IN = "SignInService";

  /** By service, unless the method has its own entry. */
  private static final Map<String, Set<Role>> CALLERS =
      Map.ofEntries(
          Map.entry("ClientService", USERS),
          Map.entry("AdminService", USERS),
          Map.entry("KeyService", USERS),
          Map.entry("UsageService", USERS),
          Map.entry("ElectionService", USERS),
          Map.entry("WatchStanding", Set.of(USER, ADMINISTRATOR, APPLICATION_MASTER, NODE)),
          Map.entry("MasterService", Set.of(APPLICATION_MASTER)),
          Map.entry("NodeService", Set.of(NODE)),
          Map.entry("ContainerService", Set.of(APPLICATION_MASTER)),
          Map.entry("LogService", Set.of(USER, APPLICATION_MASTER)),
          Map.entry("ExecService", Set.of(USER)),
          Map.entry("HistoryService", Set.of(ADMINISTRATOR)),
          Map.entry("PortService", Set.of(ADMINISTRATOR)),
          Map.entry("JobService", USERS),
          Map.entry("ShellService", USERS));

  /** A user's token gets past their rules, and is then refused unless an ACL names the user. */
  private static final Set<String> ADMINISTRATIVE =
      Set.of("AdminService", "KeyService", "HandOver");

  /** All that a read-only token may call. */
  private static final Pattern READS =
      Pattern.compile("(Get|List|Find|Watch|Explain|Locate|Read|Await|Describe)[A-Z].*");

  private static final Set<NodeRoute> OPEN_ROUTES =
      Set.of(NodeRoute.HEALTH, NodeRoute.READINESS, NodeRoute.LOG_PAGES);

  /** Any user gets an answer, in which no container of another's is named. */
  private static final Set<NodeRoute> ROUTES_OF_ALL_USERS =
      Set.of(
          NodeRoute.METRICS,
          NodeRoute.ROOT,
          NodeRoute.INFO,
          NodeRoute.SERVICES,
          NodeRoute.APPLICATIONS,
          NodeRoute.APPLICATION,
          NodeRoute.CONTAINERS);

  /** A live server, and the key whose tokens it takes. */
  private record Server(Probe probe, SigningKey key, AttemptId attempt) {
    TokenIdentifier.Builder claims(Role role) {
      TokenIdentifier.Builder claims =
          TokenIdentifier.newBuilder()
              .setRole(role)
              .setSubject("stranger")
              .setIssuedAtMs(System.currentTimeMillis());
      return role == APPLICATION_MASTER || role == TASK
          ? claims.setAttempt(attempt.toProto())
          : claims;
    }

    Token sign(TokenIdentifier.Builder claims) {
      return key.issue(claims.build());
    }
  }

  private static final Map<String, Server> SERVERS = new HashMap<>();
  private static TestCluster cluster;
  private static HeldJobs jobs;
  private static ApplicationReport viewed;

  @BeforeAll
  static void start() {
    cluster = TestCluster.shared();
    jobs =
        new HeldJobs(
            cluster.workspace(), List.of("-Dmapreduce.job.acl-view-job=viewer"), List.of());
    SigningKey root = cluster.workspace().home().credentials().rootKey();
    try (WeftClient client = WeftClient.connect(cluster.access())) {
      ApplicationReport job = client.report(jobs.job.awaitApplication());
      ApplicationReport command = client.report(jobs.command.awaitApplication());
      AttemptId attempt = AttemptId.from(job.getAttempt());
      viewed = job;
      NodeId node = cluster.nodeId(0);
      serve(
          cluster.access().resourceManagers().get(0),
          root,
          attempt,
          "ClientService",
          "AdminService",
          "KeyService",
          "UsageService",
          "ElectionService",
          "MasterService",
          "NodeService");
      serve(
          new Endpoint(node.host(), node.port()),
          root.forNode(node),
          attempt,
          "ContainerService",
          "LogService",
          "ExecService",
          "HistoryService",
          "PortService");
      serve(masterOf(job), root.forAttempt(attempt), attempt, "JobService");
      serve(masterOf(job), root.forAttempt(attempt).derive("workers"), attempt, WORKERS);
      AttemptId shell = AttemptId.from(command.getAttempt());
      serve(masterOf(command), root.forAttempt(shell), shell, "ShellService");
    }
  }

  @AfterAll
  static void stop() {
    SERVERS.values().forEach(server -> server.probe().close());
    jobs.close();
  }

  @TestFactory
  Stream<DynamicTest> everyMethodAdmitsItsCallersAndNobodyElse() throws Exception {
    List<MethodDescriptor<?, ?>> methods = allMethods();
    assertThat(methods.stream().map(EveryCallTest::serviceOf)).containsAll(SERVERS.keySet());
    return methods.stream()
        .filter(method -> !method.getFullMethodName().equals(OPEN))
        .filter(method -> !serviceOf(method).equals(SIGN_IN))
        .map(method -> dynamicTest(method.getFullMethodName(), () -> tryOut(method)));
  }

  @TestFactory
  Stream<DynamicTest> everyRouteOfANodeAdmitsItsCallersAndNobodyElse() {
    return Stream.of(NodeRoute.values())
        .filter(route -> !OPEN_ROUTES.contains(route))
        .map(route -> dynamicTest(route.path(), () -> tryOut(route)));
  }

  @Test
  void aDelegationTokenAdministersNothingAndOnceCancelledIsGoodForNothing() throws Exception {
    Server server = SERVERS.get("ClientService");
    try (WeftClient administrator = WeftClient.connect(cluster.access())) {
      Token token = administrator.delegationToken("");
      assertThat(
              server
                  .probe()
                  .call(ClientServiceGrpc.getListQueuesMethod(), Optional.of(token))
                  .getCode())
          .isEqualTo(Status.Code.OK);
      for (MethodDescriptor<?, ?> method : allMethods()) {
        if (isAdministrative(method)) {
          assertRefused(server, method, token, PERMISSION_DENIED, "delegation token");
        }
      }

      administrator.cancel(token);

      for (MethodDescriptor<?, ?> method : ClientServiceGrpc.getServiceDescriptor().getMethods()) {
        assertRefused(server, method, token, UNAUTHENTICATED, "cancelled");
      }
    }
  }

  @Test
  void theDaemonsHealthAloneNeedsNoToken() {
    for (String service : List.of("ClientService", "ContainerService")) {
      Status answer =
          SERVERS.get(service).probe().call(HealthGrpc.getCheckMethod(), Optional.empty());
      assertThat(answer.getCode()).isEqualTo(Status.Code.OK);
    }
  }

  @Test
  void withoutKerberosThereIsNoSignIn() {
    Status answer =
        SERVERS
            .get("ClientService")
            .probe()
            .call(SignInServiceGrpc.getSignInMethod(), Optional.empty());
    assertThat(answer.getCode()).isEqualTo(UNIMPLEMENTED);
  }

  @Test
  @Tag("slow")
  void theSignInTakesOnlyAFreshTicketThatWasMadeForIt() throws Exception {
    KerberizedCluster kerberized = KerberizedCluster.shared();
    Realm realm = kerberized.site().realm();
    String name = realm.newUser();
    SignInSecrets secrets = SignInSecrets.of(kerberized, realm.kinit(name));
    Endpoint address = kerberized.access().resourceManagers().get(0);
    byte[] altered = secrets.secondTicket().toByteArray();
    altered[altered.length - 1] ^= 1;

    try (RpcChannel channel = kerberized.access().channelTo(address)) {
      var asAdministrator =
          SignInServiceGrpc.newBlockingStub(channel.as(kerberized.access().token()));
      Function<ByteString, Token> signIn =
          ticket ->
              new Token(
                  asAdministrator
                      .signIn(SignInRequest.newBuilder().setTicket(ticket).build())
                      .getToken());
      TokenIdentifier claims = signIn.apply(secrets.ticket()).claims();
      assertThat(claims.getSubject()).isEqualTo(name);
      assertThat(claims.getRole()).isEqualTo(USER);

      for (ByteString bad :
          List.of(
              secrets.ticket(),
              secrets.forTheBridge(),
              ByteString.copyFrom(altered),
              secrets.secondTicket().substring(0, 100),
              ByteString.copyFrom(new byte[40_000]),
              ByteString.EMPTY)) {
        assertThatThrownBy(() -> signIn.apply(bad)).hasMessageStartingWith("UNAUTHENTICATED");
      }
      assertThatThrownBy(() -> signIn.apply(ByteString.copyFrom(new byte[60_000])))
          .hasMessageContaining("over the limit");
    }

    try (Probe probe = new Probe(address)) {
      SigningKey root = kerberized.workspace().home().credentials().rootKey();
      Server server = new Server(probe, root, SERVERS.get("ClientService").attempt());
      for (MethodDescriptor<?, ?> method : SignInServiceGrpc.getServiceDescriptor().getMethods()) {
        if (!method.equals(SignInServiceGrpc.getSignInMethod())) {
          tryOut(method, server, Set.of(NODE));
        }
      }
      for (MethodDescriptor<?, ?> method : resourceManagersMethods()) {
        String service = serviceOf(method);
        assertThat(probe.call(method, Optional.empty()).getCode()).isEqualTo(UNAUTHENTICATED);
        boolean isForUsers =
            CALLERS.getOrDefault(method.getBareMethodName(), CALLERS.get(service)).contains(USER);
        if (!isForUsers || ADMINISTRATIVE.contains(service)) {
          assertThat(probe.call(method, Optional.of(secrets.token())).getCode())
              .as("%s", method.getFullMethodName())
              .isEqualTo(PERMISSION_DENIED);
        }
      }
    }
  }

  @Test
  @Tag("slow")
  void spnegoTakesOnlyAFreshTicketForHttpAndNoneThatAnotherSiteHasDrawn() throws IOException {
    KerberizedCluster kerberized = KerberizedCluster.shared();
    Realm realm = kerberized.site().realm();
    Path tickets = realm.kinit(realm.newUser());
    String web = kerberized.webUrl();
    String apps = web + "/ws/v1/cluster/apps";
    Outcome good = kerberized.curl(tickets, "-v", apps);
    assertThat(good.stdout()).endsWith("200");
    String used = good.stderr().replaceAll("(?s).*Authorization: Negotiate (\\S+).*", "$1");
    byte[] forTheSignIn = SignInSecrets.of(kerberized, tickets).ticket().toByteArray();
    Path none = kerberized.workspace().newPath("no-tickets");

    for (String bad :
        List.of(used, Base64.getEncoder().encodeToString(forTheSignIn), "YAA=", "?")) {
      assertThat(kerberized.curl(none, "-H", "Authorization: Negotiate " + bad, apps).stdout())
          .contains("Kerberos ticket")
          .endsWith("401");
    }
    String otherSite = "Sec-Fetch-Site: cross-site";
    assertThat(kerberized.curl(tickets, "-H", otherSite, apps).stdout()).endsWith("403");
    assertThat(
            kerberized
                .curl(tickets, "-H", otherSite, "-H", "Sec-Fetch-Mode: navigate", apps)
                .stdout())
        .endsWith("401");
    String session = web + "/session/kerberos";
    assertThat(kerberized.curl(tickets, "-X", "POST", "-H", otherSite, session).stdout())
        .endsWith("403");
    String bearer = "Authorization: Bearer " + kerberized.access().token().encode();
    assertThat(kerberized.curl(none, "-X", "POST", "-H", bearer, session).stdout()).endsWith("401");
  }

  private static List<MethodDescriptor<?, ?>> resourceManagersMethods() throws Exception {
    Server resourceManager = SERVERS.get("ClientService");
    return allMethods().stream()
        .filter(method -> resourceManager.equals(SERVERS.get(serviceOf(method))))
        .toList();
  }

  /** Last, since a secret expires only with its job. */
  @Test
  @Order(Integer.MAX_VALUE)
  void theShuffleServesOnlyThoseWithTheRunningJobsSecret() throws IOException {
    ShuffleProbe shuffle = new ShuffleProbe(cluster, jobs.job.awaitApplication());
    byte[] userToken = cluster.access().token().signed().getHmac().toByteArray();

    assertThat(shuffle.fetch(shuffle.secret()).getRunsList()).isNotEmpty();
    assertThat(shuffle.fetchUnsigned().hasRefused()).isTrue();
    assertThat(shuffle.fetch(ShuffleSecret.generate().bytes().toByteArray()).hasRefused()).isTrue();
    assertThat(shuffle.fetch(userToken).hasRefused()).isTrue();

    jobs.close();
    Patience.await().until(() -> shuffle.fetch(shuffle.secret()).hasRefused());
  }

  private static void tryOut(MethodDescriptor<?, ?> method) throws IOException {
    String service = serviceOf(method);
    assertThat(SERVERS).as("the servers that this test knows").containsKey(service);
    Server server = SERVERS.get(service);
    if (service.equals(WORKERS)) {
      tryOutAsWorker(server, method);
      return;
    }
    tryOut(method, server, CALLERS.getOrDefault(method.getBareMethodName(), CALLERS.get(service)));
  }

  private static void tryOut(MethodDescriptor<?, ?> method, Server server, Set<Role> callers) {

    assertThat(server.probe().call(method, Optional.empty()).getCode()).isEqualTo(UNAUTHENTICATED);
    for (Role role : EnumSet.complementOf(EnumSet.of(Role.UNRECOGNIZED))) {
      Token genuine = server.sign(server.claims(role));
      if (callers.contains(role)) {
        assertThat(server.probe().knock(method, genuine).getCode())
            .as("%s is let in", role)
            .isNotIn(UNAUTHENTICATED, PERMISSION_DENIED, UNIMPLEMENTED);
        tryCounterfeits(server, method, role);
      } else {
        assertRefused(server, method, genuine, PERMISSION_DENIED, "the role " + role.name());
      }
    }
    if (isAdministrative(method)) {
      assertRefused(
          server,
          method,
          server.sign(server.claims(USER)),
          PERMISSION_DENIED,
          "not an administrator");
    }
  }

  /** Only the master has the key, so no key that comes from the root secret makes a token. */
  private static void tryOutAsWorker(Server server, MethodDescriptor<?, ?> method)
      throws IOException {
    Token genuine = workersToken(server.attempt());
    assertThat(server.probe().knock(method, genuine).getCode())
        .isNotIn(UNAUTHENTICATED, PERMISSION_DENIED, UNIMPLEMENTED);

    assertThat(server.probe().call(method, Optional.empty()).getCode()).isEqualTo(UNAUTHENTICATED);
    SignedProto altered =
        genuine.signed().toBuilder()
            .setIdentifier(server.claims(TASK).build().toByteString())
            .build();
    assertRefused(server, method, new Token(altered), UNAUTHENTICATED, "not issued");
    for (Server any : SERVERS.values()) {
      assertRefused(
          server, method, any.key().issue(genuine.claims()), UNAUTHENTICATED, "not issued");
    }
  }

  private static Token workersToken(AttemptId attempt) throws IOException {
    for (Path file : Traces.filesBelow(cluster.workspace().root())) {
      if (file.endsWith(Path.of("secrets", "worker"))
          && file.toString().contains(attempt.application().toString())) {
        try {
          return new Token(WorkerBootstrap.parseFrom(Files.readAllBytes(file)).getToken());
        } catch (NoSuchFileException gone) {
          // The map's worker has left, and the reducer's stays.
        }
      }
    }
    throw new AssertionError(attempt + " has no worker");
  }

  private static void tryOut(NodeRoute route) {
    ContainerId container = ContainerId.from(viewed.getMasterContainer());
    String path =
        route
            .path()
            .replace("{application}", container.application().toString())
            .replace("{container}", container.toString())
            .replace("<file>", "stderr");
    RestCaller node = new RestCaller("http://" + viewed.getMasterHttpAddress(), Optional.empty());
    Server leader = SERVERS.get("ClientService");
    TokenIdentifier viewer = leader.claims(USER).setSubject("viewer").setReadOnly(true).build();

    assertThat(node.get(path + "?user.name=viewer").statusCode()).isEqualTo(401);
    for (Token bad :
        List.of(
            SigningKey.generate().issue(viewer),
            leader.key().forNode(NodeId.from(viewed.getMasterNode())).issue(viewer),
            leader.sign(viewer.toBuilder().setExpiresAtMs(1)))) {
      assertThat(node.as(bad).get(path).statusCode()).isEqualTo(401);
    }
    for (Role role : List.of(NODE, APPLICATION_MASTER, TASK)) {
      assertThat(node.as(leader.sign(leader.claims(role))).get(path).statusCode()).isEqualTo(403);
    }
    for (Token good :
        List.of(leader.key().issue(viewer), leader.sign(leader.claims(ADMINISTRATOR)))) {
      HttpResponse<String> reply = node.as(good).get(path);
      assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
      if (route.path().matches(".*/(apps|container).*")) {
        assertThat(reply.body()).contains(container.toString());
        assertThat(node.as(good).get(path + "?doAs=stranger").statusCode()).isEqualTo(403);
      }
    }
    HttpResponse<String> strangers =
        node.as(leader.sign(leader.claims(USER))).get(path + "?appOwner=" + viewed.getUser());
    assertThat(strangers.statusCode()).isEqualTo(ROUTES_OF_ALL_USERS.contains(route) ? 200 : 403);
    assertThat(strangers.body()).doesNotContain("container_");
  }

  private static boolean isAdministrative(MethodDescriptor<?, ?> method) {
    return ADMINISTRATIVE.contains(serviceOf(method))
        || ADMINISTRATIVE.contains(method.getBareMethodName());
  }

  private static void tryCounterfeits(Server server, MethodDescriptor<?, ?> method, Role role) {
    TokenIdentifier claims = server.claims(role).build();
    SignedProto anothers = server.sign(claims.toBuilder().setSubject("ada")).signed();
    List<Token> forged =
        new ArrayList<>(
            List.of(
                SigningKey.generate().issue(claims),
                new Token(anothers.toBuilder().setIdentifier(claims.toByteString()).build()),
                new Token(server.key().issue(claims).signed().toBuilder().clearHmac().build())));
    // What is genuine at any other server of the cluster.
    SERVERS.values().stream()
        .map(Server::key)
        .distinct()
        .filter(key -> !key.equals(server.key()))
        .forEach(key -> forged.add(key.issue(claims)));
    forged.forEach(token -> assertRefused(server, method, token, UNAUTHENTICATED, "not issued"));

    assertRefused(
        server,
        method,
        server.sign(claims.toBuilder().setExpiresAtMs(1)),
        UNAUTHENTICATED,
        "expired");
    if (!READS.matcher(method.getBareMethodName()).matches()) {
      assertRefused(
          server,
          method,
          server.sign(claims.toBuilder().setReadOnly(true)),
          PERMISSION_DENIED,
          "only view");
    }
  }

  private static void assertRefused(
      Server server, MethodDescriptor<?, ?> method, Token token, Status.Code code, String phrase) {
    Status end = server.probe().call(method, Optional.of(token));
    assertThat(end.getCode()).as("%s", end).isEqualTo(code);
    assertThat(end.getDescription()).contains(phrase);
  }

  private static List<MethodDescriptor<?, ?>> allMethods() throws Exception {
    List<MethodDescriptor<?, ?>> methods = new ArrayList<>();
    for (ClassPath.ClassInfo type :
        ClassPath.from(Role.class.getClassLoader()).getTopLevelClassesRecursive("io.weft")) {
      if (type.getSimpleName().endsWith("Grpc")) {
        Object service = type.load().getMethod("getServiceDescriptor").invoke(null);
        methods.addAll(((ServiceDescriptor) service).getMethods());
      }
    }
    return methods;
  }

  private static String serviceOf(MethodDescriptor<?, ?> method) {
    return method.getServiceName().replaceFirst(".*\\.", "");
  }

  private static Endpoint masterOf(ApplicationReport report) {
    return new Endpoint(report.getMaster().getHost(), report.getMaster().getPort());
  }

  private static void serve(
      Endpoint address, SigningKey key, AttemptId attempt, String... services) {
    Server server = new Server(new Probe(address), key, attempt);
    Stream.of(services).forEach(service -> SERVERS.put(service, server));
  }
}
