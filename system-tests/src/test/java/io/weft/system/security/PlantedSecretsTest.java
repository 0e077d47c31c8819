package io.weft.system.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.Credentials;
import io.weft.common.config.Settings;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.delegation.CredentialsFormat;
import io.weft.common.delegation.DelegationTokens;
import io.weft.common.delegation.YarnDelegationTokens;
import io.weft.common.ids.ApplicationId;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.security.Token;
import io.weft.common.web.WebPaths;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.shuffle.ShuffleSecret;
import io.weft.proto.DelegationToken;
import io.weft.proto.MasterBootstrap;
import io.weft.proto.SignInRequest;
import io.weft.proto.SignInServiceGrpc;
import io.weft.proto.SignedProto;
import io.weft.rm.store.StoreBackup;
import io.weft.rm.store.StoreKeys;
import io.weft.rm.store.ZooKeeperConnection;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.kerberos.KerberizedCluster;
import io.weft.system.kerberos.KerberizedSite;
import io.weft.system.kerberos.Realm;
import io.weft.system.kerberos.SignInSecrets;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.io.Text;
import org.apache.kerby.kerberos.kerb.keytab.Keytab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Plants secrets in jobs, turns every log up to DEBUG, and looks for them and the cluster's own.
 */
@Tag("slow")
class PlantedSecretsTest {
  private static final String DEBUG = "-Dweft.log.level=DEBUG";
  private static final String PLANTED = "planted-4f9c1e";
  private static final String ISSUED = "the ResourceManager's delegation token";

  /** Not a secret, so that finding it shows that the search reaches the job's configuration. */
  private static final String BEACON = "beacon-7d2a";

  private static final Map<String, String> JOB =
      Map.of(
          "fs.s3a.secret.key",
          PLANTED + "-s3",
          "mapreduce.jdbc.url",
          "jdbc:postgresql://db/sales?password=" + PLANTED + "-url",
          "mapreduce.reduce.env",
          "AWS_SECRET_ACCESS_KEY=" + PLANTED + "-variable",
          "mapreduce.job.redacted-properties",
          "our.own.word",
          "our.own.word",
          PLANTED + "-listed",
          "fs.s3a.aaa.beacon",
          BEACON,
          "mapreduce.reduce.log.level",
          "DEBUG",
          "yarn.app.mapreduce.am.command-opts",
          DEBUG);

  private final Traces traces = new Traces();
  private final Map<String, String> secrets = new TreeMap<>(Map.of("planted", PLANTED));

  @Test
  void noneIsInALogACommandLineTheHistoryOrAPage() throws Exception {
    try (Workspace elsewhere = new Workspace();
        TestCluster cluster =
            TestCluster.start(1, Map.of(), workspace -> workspace.export("WEFT_OPTS", DEBUG))) {
      Workspace workspace = cluster.workspace();
      elsewhere.configure("job.xml", JOB);
      workspace.export("API_TOKEN", PLANTED + "-run");
      addOwnSecrets(workspace.home().credentials());
      Path tokens = plantDelegationToken(cluster.access(), elsewhere);

      ApplicationId job;
      ApplicationId command;
      try (HeldJobs jobs =
          new HeldJobs(
              workspace,
              List.of(
                  "-conf",
                  elsewhere.conf().resolve("job.xml"),
                  "-Dmapreduce.job.encrypted-intermediate-data=true",
                  "-Dmapreduce.job.credentials.binary=" + tokens),
              List.of("--env", "API_TOKEN"))) {
        job = jobs.job.awaitApplication();
        command = jobs.command.awaitApplication();
        addLaunchSecrets(workspace);
        ByteString key = storedKeyOf(job, workspace);
        assertThat(key).hasSize(32);
        addSecret("the key of the job's files", key);
        assertThat(placesOnDiskWith(Traces.latin1(key.toByteArray()), workspace)).isEmpty();
        assertThat(placesOnDiskWith("one line", workspace))
            .singleElement()
            .asString()
            .endsWith("/input");
        assertThat(placesOnDiskWith(secrets.get(ISSUED + ", raw"), workspace)).isNotEmpty();
        traces.addCommandLines(workspace.processes());
        addPages(traces, cluster.access(), job);
        addPages(traces, cluster.access(), command);
      }
      addPages(traces, cluster.access(), job);
      workspace.weft("job", "-config", HadoopIds.of(job), workspace.newPath("copy")).succeeded();
      workspace.weft("logs", "-applicationId", job).succeeded();

      // The nodes clear a job's own files away soon after its end.
      Patience.await().until(() -> launchSecretFiles(workspace).isEmpty());
      assertThat(storedKeyOf(job, workspace)).isEmpty();
      Patience.await()
          .untilAsserted(() -> assertThat(placesOnDiskWith(PLANTED, workspace)).isEmpty());
      filesLeftBy(workspace).forEach(traces::addFile);
    }

    assertSearchedAndAbsent();
  }

  @Test
  void norIsAJobsDelegationToken() throws Exception {
    KerberizedSite site = KerberizedSite.shared();
    try (Workspace elsewhere = new Workspace();
        KerberizedCluster cluster =
            new KerberizedCluster(
                site, 1, Map.of(), workspace -> workspace.export("WEFT_OPTS", DEBUG))) {
      Workspace workspace = cluster.workspace();
      ClusterAccess administrator = cluster.access();
      elsewhere.configure("job.xml", JOB);

      List<ApplicationId> ids;
      try (HeldJobs jobs =
          new HeldJobs(
              workspace,
              words -> cluster.start(site.ann(), cluster.command(words)),
              List.of("-conf", elsewhere.conf().resolve("job.xml")),
              List.of())) {
        ids = List.of(jobs.job.awaitApplication(), jobs.command.awaitApplication());
        addDelegationTokens(workspace);
        addSignInSecrets(cluster);
        traces.addCommandLines(workspace.processes());
        addPages(traces, administrator, ids.get(0));
        addPages(traces, administrator, ids.get(1));
      }
      ids.forEach(cluster::awaitCancellation);

      Traces afterwards = new Traces();
      addPages(afterwards, administrator, ids.get(0));
      assertThat(afterwards.placesWith(BEACON)).as("pages made from the history").isNotEmpty();
      addPages(traces, administrator, ids.get(0));
      for (ApplicationId id : ids) {
        cluster.as(site.ann(), "logs", "-applicationId", id).succeeded();
      }
      site.hdfs().fs("-get", cluster.folder(), workspace.newPath("copy")).succeeded();
      Patience.await().until(() -> launchSecretFiles(workspace).isEmpty());
      filesLeftBy(workspace).forEach(traces::addFile);
    }

    assertSearchedAndAbsent();
  }

  private void assertSearchedAndAbsent() {
    assertThat(traces.placesWith(BEACON))
        .anyMatch(place -> place.startsWith("page "))
        .anyMatch(place -> place.endsWith("/job.xml"));
    assertThat(traces.placesWith("io.weft.mr.worker")).anyMatch(place -> place.endsWith("cmdline"));
    assertThat(traces.placesWith("DEBUG")).anyMatch(place -> place.contains("resourcemanager"));
    secrets.forEach((name, text) -> assertThat(traces.placesWith(text)).as(name).isEmpty());
  }

  /** Uses each of them, with success and then, since a ticket is good only once, without. */
  private void addSignInSecrets(KerberizedCluster cluster) throws Exception {
    Realm realm = cluster.site().realm();
    Path tickets = realm.kinit(cluster.site().ann().name());
    SignInSecrets signIn = SignInSecrets.of(cluster, tickets);
    addToken("a ticket's token", signIn.token().signed());
    traces.addPages(URI.create(cluster.webUrl()), signIn.token(), List.of("/"), "no other page");

    addSecret("a ticket for the sign-in", signIn.ticket());
    try (RpcChannel channel =
        cluster.access().channelTo(cluster.access().resourceManagers().get(0))) {
      var service = SignInServiceGrpc.newBlockingStub(channel.withoutToken());
      SignInRequest request = SignInRequest.newBuilder().setTicket(signIn.ticket()).build();
      addToken("the token for that ticket", service.signIn(request).getToken());
      assertThatThrownBy(() -> service.signIn(request)).hasMessageContaining("shown before");
    }

    try (Workspace elsewhere = new Workspace()) {
      String trace = elsewhere.newPath("trace").toString();
      traces.add(
          "page by SPNEGO",
          cluster.curl(tickets, "-v", "--stderr", trace, cluster.webUrl()).stdout());
      String ticket =
          Files.readString(Path.of(trace))
              .replaceAll("(?s).*Authorization: Negotiate (\\S+).*", "$1");
      addSecret("a ticket for HTTP", ByteString.copyFrom(Base64.getDecoder().decode(ticket)));
      Path header = elsewhere.write(Path.of("header"), "Authorization: Negotiate " + ticket);
      assertThat(
              cluster
                  .curl(elsewhere.newPath("none"), "-H", "@" + header, cluster.webUrl())
                  .stdout())
          .contains("shown before");
    }

    for (String daemon :
        List.of(KerberizedSite.RESOURCE_MANAGER, KerberizedSite.NODE, "HTTP/localhost")) {
      Keytab keytab = Keytab.loadKeytab(realm.keytab(daemon).toFile());
      for (var entry : keytab.getKeytabEntries(keytab.getPrincipals().get(0))) {
        addSecret(
            "the %s key of %s".formatted(entry.getKey().getKeyType(), daemon),
            ByteString.copyFrom(entry.getKey().getKeyData()));
      }
    }
  }

  /** Each of the two applications has one of its own. */
  private void addDelegationTokens(Workspace workspace) throws IOException {
    Set<DelegationToken> tokens = new HashSet<>();
    for (Path file : Traces.filesBelow(workspace.root())) {
      try {
        if (file.getParent().endsWith("secrets")) {
          ByteString content = ByteString.copyFrom(Files.readAllBytes(file));
          if (content.startsWith(ByteString.copyFromUtf8("HDTS"))) {
            tokens.addAll(DelegationTokens.allIn(CredentialsFormat.read(content)));
          }
        }
      } catch (NoSuchFileException gone) {
        // The map's worker has left, and its master holds the same token.
      }
    }
    assertThat(tokens).filteredOn(it -> it.getKind().equals(DelegationTokens.HDFS_KIND)).hasSize(2);
    for (DelegationToken token : tokens) {
      String name = token.getKind() + " " + token.getIdentifier().hashCode();
      secrets.put(name + ", as in a URL", DelegationTokens.toHadoop(token).encodeToUrlString());
      addSecret(name, token.getPassword());
    }
  }

  /** Returns a file of Hadoop's credentials that holds it. */
  private Path plantDelegationToken(ClusterAccess access, Workspace folder) throws IOException {
    try (WeftClient client = WeftClient.connect(access)) {
      Token issued = client.delegationToken("rm");
      var token = YarnDelegationTokens.toHadoop(issued, new Text("rm"));
      addToken(ISSUED, issued.signed());
      secrets.put(ISSUED + ", as Hadoop encodes it", token.encodeToUrlString());
      var credentials = new org.apache.hadoop.security.Credentials();
      credentials.addToken(token.getService(), token);
      return Files.write(
          folder.newPath("tokens"), CredentialsFormat.write(credentials).toByteArray());
    }
  }

  private void addOwnSecrets(Credentials credentials) {
    addSecret("the root key", credentials.rootKey().toProto().getSecret());
    addToken("the user's token", credentials.ownToken().signed());
    addToken("the node's token", credentials.nodeToken().signed());
  }

  private void addLaunchSecrets(Workspace workspace) throws IOException {
    for (Path file : launchSecretFiles(workspace)) {
      ByteString content;
      try {
        content = ByteString.copyFrom(Files.readAllBytes(file));
      } catch (NoSuchFileException gone) {
        // The map's worker leaves about now, and the reducer's holds the same secret.
        continue;
      }
      if (file.endsWith(ContainerVariables.MASTER_SECRET)) {
        MasterBootstrap master = MasterBootstrap.parseFrom(content);
        addToken("the token in " + file, master.getToken());
        addSecret("the key in " + file, master.getAttemptKey().getSecret());
      } else {
        addSecret("the shuffle's secret", content);
      }
    }
    assertThat(secrets).containsKey("the shuffle's secret, raw");
  }

  private static ByteString storedKeyOf(ApplicationId job, Workspace workspace) {
    Path state = workspace.home().state("resourcemanager");
    Credentials credentials = workspace.home().credentials();
    Settings embedded =
        Settings.of(
            Map.of(StoreKeys.ADDRESS.name(), ZooKeeperConnection.lastEmbeddedAddress(state)));
    try (ZooKeeperConnection store =
        ZooKeeperConnection.connect(
            embedded, credentials, credentials.rootSecrets(), state, fault -> {})) {
      store.requireConnection();
      return new StoreBackup(store)
          .records().stream()
              .map(record -> record.getApplication().getSubmission())
              .filter(submission -> submission.getId().equals(job.toProto()))
              .findAny()
              .orElseThrow()
              .getMasterSecret();
    }
  }

  private void addToken(String name, SignedProto token) {
    secrets.put(name, new Token(token).encode());
    addSecret(name, token.getHmac());
  }

  private void addSecret(String name, ByteString secret) {
    byte[] bytes = secret.toByteArray();
    secrets.put(name + ", raw", Traces.latin1(bytes));
    secrets.put(name + ", in hex", HexFormat.of().formatHex(bytes));
    secrets.put(name + ", in Base64", Base64.getEncoder().withoutPadding().encodeToString(bytes));
  }

  private static void addPages(Traces traces, ClusterAccess access, ApplicationId id)
      throws Exception {
    try (WeftClient client = WeftClient.connect(access)) {
      traces.addPages(
          URI.create(client.cluster().getWebUrl()),
          access.token(),
          List.of("/", WebPaths.application(id), "/ws/v1/cluster/apps/" + id, "/metrics"),
          id.toString());
    }
  }

  private static List<Path> launchSecretFiles(Workspace workspace) throws IOException {
    return Traces.filesBelow(workspace.root()).stream()
        .filter(file -> file.getParent().endsWith("secrets"))
        .filter(
            file ->
                file.endsWith(ContainerVariables.MASTER_SECRET)
                    || file.endsWith(ShuffleSecret.SERVICE_NAME))
        .toList();
  }

  private static List<String> placesOnDiskWith(String text, Workspace workspace)
      throws IOException {
    Traces now = new Traces();
    filesLeftBy(workspace).forEach(now::addFile);
    return now.placesWith(text);
  }

  /** With every command's output, and without the folder that is there to hold secrets. */
  private static List<Path> filesLeftBy(Workspace workspace) throws IOException {
    return Stream.concat(
            Traces.filesBelow(workspace.root()).stream(),
            Traces.filesBelow(workspace.logs()).stream())
        .filter(file -> !file.startsWith(workspace.home().credentials().folder()))
        .toList();
  }
}
