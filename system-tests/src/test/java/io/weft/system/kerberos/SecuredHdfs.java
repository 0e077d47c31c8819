package io.weft.system.kerberos;

import io.weft.common.testing.FreePorts;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import io.weft.system.mapreduce.HadoopPrograms;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's NameNode and one DataNode, which take only Kerberos and delegation tokens. The users rm
 * and gateway may act for anyone. Every client is a process too, since Hadoop's login belongs to a
 * whole JVM.
 */
public final class SecuredHdfs implements AutoCloseable {
  static final String PRINCIPAL = "hdfs/localhost";
  static final String WEB_PRINCIPAL = "HTTP/localhost";

  private static final String NAME_NODE = "org.apache.hadoop.hdfs.server.namenode.NameNode";
  private static final String DATA_NODE = "org.apache.hadoop.hdfs.server.datanode.DataNode";
  private static final String ANY_PORT = "localhost:0";

  private final Workspace workspace = new Workspace();
  private final URI uri = URI.create("hdfs://localhost:" + FreePorts.onLoopback().port());
  private final Realm realm;

  /**
   * The realm must have {@link #PRINCIPAL} and {@link #WEB_PRINCIPAL}.
   *
   * @param folders to be made, each as path:owner:mode
   */
  public SecuredHdfs(Realm realm, TokenLives lives, List<String> folders) {
    this.realm = realm;
    try {
      workspace.export("KRB5CCNAME", realm.kinit(PRINCIPAL).toString());
      workspace.configure("core-site.xml", coreSite());
      workspace.configure("hdfs-site.xml", serverSettings(lives));
      // The servers insist on folders for their pages, which Hadoop's jar lacks.
      for (String pages : List.of("hdfs", "datanode", "static")) {
        workspace.write(workspace.conf().resolve("webapps/" + pages + "/index.html"), "");
      }
      start(NAME_NODE, "-format").awaitExit().succeeded();
      RunningCommand nameNode = start(NAME_NODE);
      start(DATA_NODE);
      nameNode.awaitOutput("RPC up at");
      start(FolderMaker.class.getName(), folders.toArray()).awaitExit().succeeded();
      nameNode.awaitOutput("Processing first storage report");
    } catch (RuntimeException | AssertionError e) {
      workspace.close();
      throw e;
    }
  }

  public URI uri() {
    return uri;
  }

  /** What clients need in core-site.xml. */
  public Map<String, String> coreSite() {
    return Map.of(
        "fs.defaultFS", uri.toString(),
        "hadoop.security.authentication", "kerberos",
        "hadoop.security.auth_to_local", "RULE:[2:$1] DEFAULT",
        "hadoop.proxyuser.rm.hosts", "*",
        "hadoop.proxyuser.rm.users", "*",
        "hadoop.proxyuser.gateway.hosts", "*",
        "hadoop.proxyuser.gateway.users", "*");
  }

  /** What clients need in hdfs-site.xml. */
  public Map<String, String> hdfsSite() {
    return Map.of(
        "dfs.replication", "1",
        "dfs.data.transfer.protection", "authentication",
        "dfs.namenode.kerberos.principal", "hdfs/_HOST@" + Realm.NAME);
  }

  /** Runs {@code hadoop fs} as the superuser. */
  public Outcome fs(Object... arguments) {
    return start(FsShell.class.getName(), arguments).awaitExit();
  }

  @Override
  public void close() {
    workspace.close();
  }

  private Map<String, String> serverSettings(TokenLives lives) {
    Map<String, String> site = new HashMap<>(hdfsSite());
    site.put("hadoop.tmp.dir", workspace.root().toString());
    site.put("dfs.block.access.token.enable", "true");
    site.put("ignore.secure.ports.for.testing", "true");
    site.put("dfs.datanode.hostname", "localhost");
    site.put("dfs.datanode.kerberos.principal", PRINCIPAL + "@" + Realm.NAME);
    site.put("dfs.namenode.keytab.file", realm.keytab(PRINCIPAL).toString());
    site.put("dfs.datanode.keytab.file", realm.keytab(PRINCIPAL).toString());
    site.put("dfs.web.authentication.kerberos.principal", WEB_PRINCIPAL + "@" + Realm.NAME);
    site.put("dfs.web.authentication.kerberos.keytab", realm.keytab(WEB_PRINCIPAL).toString());
    Stream.of(
            "namenode.http-address",
            "datanode.address",
            "datanode.ipc.address",
            "datanode.http.address")
        .forEach(server -> site.put("dfs." + server, ANY_PORT));
    site.put("dfs.namenode.delegation.token.renew-interval", "" + lives.renewal().toMillis());
    site.put("dfs.namenode.delegation.token.max-lifetime", "" + lives.maximum().toMillis());
    return site;
  }

  private RunningCommand start(String main, Object... arguments) {
    Path tests = JobJar.sourceOf(FolderMaker.class);
    String classPath = workspace.conf() + ":" + HadoopPrograms.HADOOP_CLASS_PATH + ":" + tests;
    Stream<String> first = Stream.of("-Djava.security.krb5.conf=" + realm.config(), main);
    return workspace.start(
        HadoopPrograms.java(
            workspace, classPath, Stream.concat(first, Stream.of(arguments)).toArray()));
  }

  /** One JVM for all the folders, where {@code hadoop fs} would take three for each. */
  public static final class FolderMaker {
    private FolderMaker() {}

    public static void main(String[] folders) throws IOException {
      try (FileSystem files = FileSystem.get(new Configuration())) {
        for (String folder : folders) {
          String[] parts = folder.split(":", -1);
          var path = new org.apache.hadoop.fs.Path(parts[0]);
          FileSystem.mkdirs(files, path, new FsPermission(Short.parseShort(parts[2], 8)));
          files.setOwner(path, parts[1], null);
        }
      }
    }
  }
}
