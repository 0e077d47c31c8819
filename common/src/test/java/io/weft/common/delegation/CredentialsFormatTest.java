package io.weft.common.delegation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.weft.common.errors.WeftException;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Random;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.junit.jupiter.api.Test;

class CredentialsFormatTest {
  @Test
  void bothOfHadoopsFormatsAreRead() throws IOException {
    for (Credentials.SerializedFormat format : Credentials.SerializedFormat.values()) {
      assertThat(CredentialsFormat.read(sample(format)).getToken(new Text("hdfs")).getPassword())
          .containsExactly(2);
    }
  }

  @Test
  void aFieldThatClaimsGigabytesIsRefusedUnread() {
    byte[] file = {'H', 'D', 'T', 'S', 0, 1, (byte) 0x8c, 0x7f, -1, -1, -1};

    assertThatThrownBy(() -> CredentialsFormat.read(ByteString.copyFrom(file)))
        .isInstanceOf(WeftException.class);
  }

  @Test
  void aDamagedFileIsReadOrRefused() throws IOException {
    Random random = new Random(1);
    int refused = 0;
    for (Credentials.SerializedFormat format : Credentials.SerializedFormat.values()) {
      ByteString whole = sample(format);
      for (int i = 0; i < 2000; i++) {
        byte[] damaged = whole.toByteArray();
        damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
        try {
          CredentialsFormat.write(CredentialsFormat.read(ByteString.copyFrom(damaged)));
        } catch (WeftException refusal) {
          refused++;
        }
      }
    }

    assertThat(refused).isBetween(1, 3999);
  }

  private static ByteString sample(Credentials.SerializedFormat format) throws IOException {
    Credentials credentials = new Credentials();
    credentials.addToken(
        new Text("hdfs"),
        new Token<>(new byte[] {1}, new byte[] {2}, new Text("k"), new Text("s")));
    credentials.addSecretKey(new Text("secret"), new byte[] {3});
    ByteString.Output file = ByteString.newOutput();
    credentials.writeTokenStorageToStream(new DataOutputStream(file), format);
    return file.toByteString();
  }
}
