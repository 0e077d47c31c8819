package io.weft.system.kerberos;

import com.google.protobuf.ByteString;
import io.weft.common.security.Token;
import io.weft.system.cluster.JobJar;
import io.weft.system.kerberos.driver.SigningInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;

/**
 * What a client sends and gets as it signs in. No server has seen the tickets yet.
 *
 * @param forTheBridge is for the ResourceManager's principal too, but not made for the sign-in
 */
public record SignInSecrets(
    Token token, ByteString ticket, ByteString secondTicket, ByteString forTheBridge) {
  /** Of the holder of that ticket cache. */
  public static SignInSecrets of(KerberizedCluster cluster, Path tickets) throws IOException {
    Path file = Files.createTempFile("weft-sign-in", "");
    try {
      ProcessBuilder command =
          cluster.commandWith(
              tickets,
              "class",
              SigningInClient.class.getName(),
              "secrets",
              KerberizedSite.RESOURCE_MANAGER + "@" + Realm.NAME,
              file);
      command
          .environment()
          .put("HADOOP_CLASSPATH", JobJar.sourceOf(SigningInClient.class).toString());
      cluster.workspace().start(command).awaitExit().succeeded();
      List<String> lines = Files.readAllLines(file);
      return new SignInSecrets(
          Token.decode(lines.get(0)),
          bytes(lines.get(1)),
          bytes(lines.get(2)),
          bytes(lines.get(3)));
    } finally {
      Files.delete(file);
    }
  }

  private static ByteString bytes(String base64) {
    return ByteString.copyFrom(Base64.getDecoder().decode(base64));
  }
}
