package io.weft.sdk.container;

import com.google.protobuf.ByteString;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.delegation.CredentialsFormat;
import io.weft.common.delegation.DelegationTokens;
import io.weft.common.loop.DaemonThreads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * A container's file of delegation tokens. Hadoop reads it only once, while the node rewrites it
 * whenever the ResourceManager has replaced a token.
 */
public final class TokenFile {
  private static final long CHECK_SECONDS = 1;

  private final Path file;
  private final Consumer<ByteString> onChange;
  private ByteString seen;

  private TokenFile(Path file, Consumer<ByteString> onChange) throws IOException {
    this.file = file;
    this.onChange = onChange;
    this.seen = read();
  }

  /** A user who always has this container's current tokens, or none if it has no such file. */
  public static UserGroupInformation currentUser(String name, Configuration site)
      throws IOException {
    DelegationTokens.enableKerberosIfIn(site);
    UserGroupInformation user = UserGroupInformation.createRemoteUser(name);
    String file = System.getenv(ContainerVariables.TOKEN_FILE);
    if (file != null) {
      follow(Path.of(file), content -> user.addCredentials(CredentialsFormat.read(content)));
    }
    return user;
  }

  /** Hands over the file's content now, and from another thread after each change. */
  public static void follow(Path file, Consumer<ByteString> onChange) throws IOException {
    TokenFile followed = new TokenFile(file, onChange);
    onChange.accept(followed.seen);
    var unused =
        Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("token file"))
            .scheduleWithFixedDelay(
                followed::check, CHECK_SECONDS, CHECK_SECONDS, TimeUnit.SECONDS);
  }

  private void check() {
    try {
      ByteString content = read();
      if (!content.equals(seen)) {
        seen = content;
        onChange.accept(content);
      }
    } catch (IOException e) {
      // The tokens that it had stay in use, and the next check tries again.
    }
  }

  private ByteString read() throws IOException {
    return ByteString.copyFrom(Files.readAllBytes(file));
  }
}
