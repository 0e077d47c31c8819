package io.weft.system.kerberos;

import com.google.common.io.Closer;
import io.weft.common.testing.TemporaryAccount;
import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Workspace;
import io.weft.system.yarn.Spark;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.examples.ExampleDriver;

/**
 * What a site has before weft runs: a realm, a secured HDFS, the daemons' keytabs, and two users
 * who each have an account, a principal and a private /user/NAME. It needs root.
 */
public final class KerberizedSite implements AutoCloseable {
  public static final String RESOURCE_MANAGER = "rm/localhost";
  public static final String NODE = "nm/localhost";

  private static KerberizedSite shared;

  private final Closer parts = Closer.create();
  private final TemporaryAccount ann;
  private final TemporaryAccount bob;
  private final Realm realm;
  private final SecuredHdfs hdfs;
  private final Workspace installation;

  public KerberizedSite(TokenLives lives) {
    try {
      ann = TemporaryAccount.create();
      parts.register(ann::close);
      bob = TemporaryAccount.create();
      parts.register(bob::close);
      realm = new Realm();
      parts.register(realm::close);
      Stream.of(
              SecuredHdfs.PRINCIPAL,
              SecuredHdfs.WEB_PRINCIPAL,
              RESOURCE_MANAGER,
              NODE,
              ann.name(),
              bob.name())
          .forEach(realm::add);
      hdfs =
          new SecuredHdfs(
              realm, lives, List.of("/tmp:hdfs:1777", "/weft:rm:755", homeOf(ann), homeOf(bob)));
      parts.register(hdfs::close);
      installation = new Workspace();
      parts.register(installation::close);
      // The build's own copies may be in root's home.
      shell(
          installation,
          "cp -rL %s weft; cp %s examples.jar; chmod -R a+rX weft examples.jar"
              .formatted(Distribution.ROOT, JobJar.sourceOf(ExampleDriver.class)));
    } catch (IOException e) {
      close();
      throw new UncheckedIOException(e);
    } catch (RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  /** With Hadoop's own token lives. It lasts until the tests end, so do not close it. */
  public static synchronized KerberizedSite shared() {
    if (shared == null) {
      shared = new KerberizedSite(TokenLives.HADOOPS);
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  public TemporaryAccount ann() {
    return ann;
  }

  public TemporaryAccount bob() {
    return bob;
  }

  public Realm realm() {
    return realm;
  }

  public SecuredHdfs hdfs() {
    return hdfs;
  }

  /** A copy of the distribution that every account may run. */
  public Path weft() {
    return installation.root().resolve("weft");
  }

  /** Hadoop's example programs. */
  public Path examples() {
    return installation.root().resolve("examples.jar");
  }

  /** A copy of {@link Spark#home} that every account may run. */
  synchronized Path spark() throws IOException {
    Path copy = installation.root().resolve("spark");
    if (!Files.exists(copy)) {
      shell(installation, "cp -r %s spark; chmod -R a+rX spark".formatted(Spark.home()));
    }
    return copy;
  }

  /** The keys of a Kerberized YARN's yarn-site.xml. */
  public Map<String, String> yarnSite() {
    return Map.of(
        "yarn.resourcemanager.principal",
        "rm/_HOST@" + Realm.NAME,
        "yarn.resourcemanager.keytab",
        realm.keytab(RESOURCE_MANAGER).toString(),
        "yarn.nodemanager.principal",
        "nm/_HOST@" + Realm.NAME,
        "yarn.nodemanager.keytab",
        realm.keytab(NODE).toString(),
        "yarn.resourcemanager.webapp.spnego-principal",
        "HTTP/_HOST@" + Realm.NAME,
        "yarn.resourcemanager.webapp.spnego-keytab-file",
        realm.keytab(SecuredHdfs.WEB_PRINCIPAL).toString(),
        "yarn.nodemanager.webapp.spnego-principal",
        "HTTP/_HOST@" + Realm.NAME,
        "yarn.nodemanager.webapp.spnego-keytab-file",
        realm.keytab(SecuredHdfs.WEB_PRINCIPAL).toString());
  }

  @Override
  public void close() {
    try {
      parts.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Has it closed before the site is, if nobody has done so by then. */
  void closeFirst(KerberizedCluster cluster) {
    parts.register(cluster::close);
  }

  static void shell(Workspace workspace, String script) {
    workspace.start(workspace.command().command("sh", "-ec", script)).awaitExit().succeeded();
  }

  private static String homeOf(TemporaryAccount user) {
    return "/user/%1$s:%1$s:700".formatted(user.name());
  }
}
