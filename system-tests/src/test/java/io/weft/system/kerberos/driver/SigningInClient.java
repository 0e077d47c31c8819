package io.weft.system.kerberos.driver;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ClusterFinder;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.SettingsFiles;
import io.weft.common.kerberos.UserLogin;
import io.weft.sdk.client.WeftClient;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.Base64;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.GSSName;
import org.ietf.jgss.Oid;

/** A program on the SDK. Its first argument says what it does. */
public final class SigningInClient {
  private SigningInClient() {}

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "once" -> System.out.println(userAt(access()));
      case "forever" -> callForever();
      case "keytab" -> useKeytab(arguments[1], arguments[2]);
      case "secrets" -> writeSecrets(arguments[1], Path.of(arguments[2]));
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  private static ClusterAccess access() {
    return new ClusterFinder(WeftHome.current()).requireAsUser(SettingsFiles.current());
  }

  private static String userAt(ClusterAccess access) {
    try (WeftClient client = WeftClient.connect(access)) {
      return client.cluster().getUser();
    }
  }

  /** Each line names the user, the leader and the token's serial. A failure ends it. */
  private static void callForever() throws Exception {
    ClusterAccess access = access();
    WeftClient client = WeftClient.connect(access);
    Runnable call =
        () ->
            System.out.printf(
                "%s at %s with %s%n",
                client.cluster().getUser(),
                client.administration().leader().getId(),
                access.token().claims().getSerial());
    Executors.newSingleThreadScheduledExecutor(
            work -> {
              Thread thread = new Thread(work);
              thread.setDaemon(true);
              return thread;
            })
        .scheduleWithFixedDelay(call, 0, 200, TimeUnit.MILLISECONDS)
        .get();
  }

  /** Calls through the SDK, MapReduce's client and Hadoop's HTTP client. */
  private static void useKeytab(String principal, String keytab) throws Exception {
    UserGroupInformation.loginUserFromKeytab(principal, keytab);
    System.out.println(new Cluster(new Configuration()).getStagingAreaDir());
    try (WeftClient client = WeftClient.connect(access())) {
      System.out.println("The SDK is " + client.cluster().getUser());
      URI whoAmI = URI.create(client.cluster().getWebUrl() + "/ws/v1/cluster/userinfo");
      PrivilegedExceptionAction<byte[]> get =
          () -> {
            HttpURLConnection http =
                new AuthenticatedURL().openConnection(whoAmI.toURL(), new AuthenticatedURL.Token());
            return http.getInputStream().readAllBytes();
          };
      System.out.println(
          new String(UserGroupInformation.getLoginUser().doAs(get), StandardCharsets.UTF_8));
    }
  }

  /** A line each: a token, two tickets for the sign-in, and one as the bridge is shown it. */
  private static void writeSecrets(String service, Path file) throws Exception {
    UserLogin login = UserLogin.current();
    PrivilegedExceptionAction<byte[]> forTheBridge =
        () -> {
          GSSManager manager = GSSManager.getInstance();
          GSSContext context =
              manager.createContext(
                  manager.createName(service, GSSName.NT_USER_NAME),
                  new Oid("1.2.840.113554.1.2.2"),
                  null,
                  GSSContext.DEFAULT_LIFETIME);
          return context.initSecContext(new byte[0], 0, 0);
        };
    Base64.Encoder base64 = Base64.getEncoder();
    Files.writeString(
        file,
        String.join(
            "\n",
            access().token().encode(),
            base64.encodeToString(login.ticketFor(service)),
            base64.encodeToString(login.ticketFor(service)),
            base64.encodeToString(UserGroupInformation.getLoginUser().doAs(forTheBridge))));
  }
}
