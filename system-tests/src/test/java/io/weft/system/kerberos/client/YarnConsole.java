package io.weft.system.kerberos.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Preconditions;
import com.google.common.base.Throwables;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.security.PrivilegedExceptionAction;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.HAUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.client.ClientToAMTokenIdentifier;
import org.apache.hadoop.yarn.security.client.ClientToAMTokenSecretManager;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.apache.hadoop.yarn.util.Records;

/**
 * YARN's own client in a JVM of its own, which answers each line of its input with one line. A line
 * has a ticket cache or an encoded token, a proxy user or "-", a verb, and the verb's arguments.
 */
public final class YarnConsole {
  private static final YarnConfiguration SETTINGS = new YarnConfiguration();

  private YarnConsole() {}

  public static void main(String[] none) throws IOException {
    // Without its files, the client would call whatever has YARN's default port.
    if (!HAUtil.isHAEnabled(SETTINGS)) {
      Preconditions.checkState(SETTINGS.get(YarnConfiguration.RM_ADDRESS).startsWith("localhost:"));
      SETTINGS.setInt(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 0);
    }
    SETTINGS.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_MAX_RETRIES_ON_SASL_KEY, 0);
    SETTINGS.setInt(YarnConfiguration.YARN_CLIENT_APPLICATION_CLIENT_PROTOCOL_POLL_INTERVAL_MS, 20);
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ", -1);
      PrivilegedExceptionAction<Object> action =
          () -> perform(words[2], Arrays.copyOfRange(words, 3, words.length));
      String answer;
      try {
        answer = runAs(words[0], words[1], action).toString();
      } catch (IOException | InterruptedException | RuntimeException e) {
        answer = "refused: " + Throwables.getRootCause(e).getMessage();
      }
      System.out.println(answer.replace('\n', ' '));
    }
  }

  private static Object runAs(String proof, String proxied, PrivilegedExceptionAction<?> action)
      throws IOException, InterruptedException {
    UserGroupInformation user =
        proof.startsWith("/")
            ? UserGroupInformation.getUGIFromTicketCache(proof, null)
            : holderOf(decode(proof));
    return (proxied.equals("-") ? user : UserGroupInformation.createProxyUser(proxied, user))
        .doAs(action);
  }

  private static Object perform(String verb, String[] arguments) throws Exception {
    try (YarnClient client = YarnClient.createYarnClient()) {
      client.init(SETTINGS);
      client.start();
      return switch (verb) {
        case "submit" -> submit(client);
        case "owner" -> report(client, arguments[0]).getUser();
        case "register" -> register(client, ApplicationId.fromString(arguments[0]));
        case "client-of" -> clientOf(report(client, arguments[0]), arguments[1]);
        case "issue" ->
            ConverterUtils.convertFromYarn(
                    client.getRMDelegationToken(new Text(arguments[0])),
                    ClientRMProxy.getRMDelegationTokenService(SETTINGS))
                .encodeToUrlString();
        case "renew" -> decode(arguments[0]).renew(SETTINGS);
        case "cancel" -> {
          decode(arguments[0]).cancel(SETTINGS);
          yield "cancelled";
        }
        case "every-call" -> answeredCalls();
        case "in-the-clear" -> {
          YarnConfiguration weak = new YarnConfiguration(SETTINGS);
          weak.set("hadoop.rpc.protection", "authentication");
          try (YarnClient weakClient = YarnClient.createYarnClient()) {
            weakClient.init(weak);
            weakClient.start();
            yield weakClient.getAllQueues().stream().map(QueueInfo::getQueuePath).toList();
          }
        }
        default -> throw new IllegalArgumentException(verb);
      };
    }
  }

  private static ApplicationId submit(YarnClient client) throws IOException, YarnException {
    ApplicationSubmissionContext submission =
        client.createApplication().getApplicationSubmissionContext();
    submission.setUnmanagedAM(true);
    submission.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    return client.submitApplication(submission);
  }

  private static ApplicationReport report(YarnClient client, String id)
      throws IOException, YarnException {
    return client.getApplicationReport(ApplicationId.fromString(id));
  }

  /** As its master. Returns the key for its clients' tokens. */
  private static String register(YarnClient client, ApplicationId id) throws Exception {
    PrivilegedExceptionAction<byte[]> registration =
        () ->
            ClientRMProxy.createRMProxy(SETTINGS, ApplicationMasterProtocol.class)
                .registerApplicationMaster(
                    RegisterApplicationMasterRequest.newInstance("localhost", 1, ""))
                .getClientToAMTokenMasterKey()
                .array();
    Token<?> token = client.getAMRMToken(id);
    token.setService(ClientRMProxy.getAMRMTokenService(SETTINGS));
    return HexFormat.of().formatHex(holderOf(token).doAs(registration));
  }

  /** Whom a master with that key would take the holder of the report's token for. */
  private static String clientOf(ApplicationReport report, String key) throws IOException {
    if (report.getClientToAMToken() == null) {
      return "no token";
    }
    Token<ClientToAMTokenIdentifier> token =
        ConverterUtils.convertFromYarn(report.getClientToAMToken(), new Text());
    byte[] expected =
        new ClientToAMTokenSecretManager(
                report.getCurrentApplicationAttemptId(), HexFormat.of().parseHex(key))
            .retrievePassword(token.decodeIdentifier());
    return Arrays.equals(expected, token.getPassword())
        ? token.decodeIdentifier().getClientName()
        : "wrong password";
  }

  /** The calls that succeed with an empty request. */
  private static String answeredCalls() throws IOException, IllegalAccessException {
    var protocol = ClientRMProxy.createRMProxy(SETTINGS, ApplicationClientProtocol.class);
    Method[] methods = ApplicationClientProtocol.class.getMethods();
    Set<String> answered = new TreeSet<>();
    for (Method method : methods) {
      try {
        method.invoke(protocol, Records.newRecord(method.getParameterTypes()[0]));
        answered.add(method.getName());
      } catch (InvocationTargetException refused) {
        // It is left out of the answer.
      }
    }
    RPC.stopProxy(protocol);
    return answered.toString();
  }

  private static Token<?> decode(String text) throws IOException {
    Token<?> token = new Token<>();
    token.decodeFromUrlString(text);
    return token;
  }

  private static UserGroupInformation holderOf(Token<?> token) {
    UserGroupInformation holder = UserGroupInformation.createRemoteUser("holder");
    holder.addToken(token);
    return holder;
  }
}
