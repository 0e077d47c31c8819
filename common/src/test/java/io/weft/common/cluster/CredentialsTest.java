package io.weft.common.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.ids.Endpoint;
import io.weft.common.security.Token;
import io.weft.proto.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CredentialsTest {
  private Credentials credentials;

  @BeforeEach
  void makeHome(@TempDir Path folder) {
    credentials = new WeftHome(folder).credentials();
  }

  @Test
  void onlyTheOwnerCanReadThem() throws IOException {
    credentials.initialize("operator");

    for (Path file :
        List.of(
            credentials.path(CredentialFile.ROOT_KEY),
            credentials.path(CredentialFile.USER_TOKEN),
            credentials.path(CredentialFile.NODE_TOKEN))) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
    }
    assertThat(credentials.rootKey().verify(credentials.ownToken(), 0).getRole())
        .isEqualTo(Role.ADMINISTRATOR);
    assertThat(credentials.rootKey().verify(credentials.nodeToken(), 0).getRole())
        .isEqualTo(Role.NODE);
  }

  @Test
  void aRefusedClientTakesItsOwnUsersNewTokenAndNoOther() throws IOException {
    credentials.initialize("operator");
    TokenSource client = new InstalledToken(credentials::ownToken);
    Endpoint leader = Endpoint.ANY_LOOPBACK_PORT;
    assertThat(client.replaceRefused(leader)).isFalse();

    credentials.replaceRootSecrets(credentials.rootSecrets().withNew());
    credentials.initialize("operator");
    Token renewed = credentials.ownToken();
    assertThat(client.replaceRefused(leader)).isTrue();
    assertThat(client.token()).isEqualTo(renewed);

    Files.delete(credentials.path(CredentialFile.USER_TOKEN));
    client.replaceRefused(leader);
    credentials.initialize("another");
    client.replaceRefused(leader);
    assertThat(client.token()).isEqualTo(renewed);
  }

  @Test
  void initializingAgainChangesNothing() {
    assertThat(credentials.initialize("operator")).isTrue();
    String fingerprint = credentials.rootKey().fingerprint();

    assertThat(credentials.initialize("another")).isFalse();
    assertThat(credentials.rootKey().fingerprint()).isEqualTo(fingerprint);
    assertThat(credentials.ownToken().claims().getSubject()).isEqualTo("operator");
  }

  @Test
  void aHomeWithAnotherClustersTokenIsNotGivenARootKey() throws IOException {
    credentials.initialize("operator");
    Files.delete(credentials.path(CredentialFile.ROOT_KEY));

    assertThatThrownBy(() -> credentials.initialize("operator")).hasMessageContaining("root.key");
    assertThat(credentials.path(CredentialFile.ROOT_KEY)).doesNotExist();
  }

  @Test
  void aTokenPastedOnWindowsWorksAndACutOneIsNamed() throws IOException {
    credentials.initialize("operator");
    String token = credentials.ownToken().encode();

    Files.writeString(credentials.path(CredentialFile.USER_TOKEN), "\uFEFF " + token + " \r\n");
    assertThat(credentials.ownToken().encode()).isEqualTo(token);

    Files.writeString(
        credentials.path(CredentialFile.USER_TOKEN), token.substring(0, token.length() - 8));
    assertThatThrownBy(credentials::ownToken).hasMessageContainingAll("user.token", "not a whole");
  }

  @Test
  void aNewerWeftsTokenIsCalledThat() throws IOException {
    credentials.initialize("operator");
    String token = credentials.ownToken().encode();

    Files.writeString(
        credentials.path(CredentialFile.USER_TOKEN), token.replace("weft1.", "weft2."));

    assertThatThrownBy(credentials::ownToken).hasMessageContainingAll("user.token", "newer weft");
  }

  @Test
  void aNewerWeftsRootKeyIsCalledThatAndLeftAlone() throws IOException {
    credentials.initialize("operator");
    Files.writeString(credentials.path(CredentialFile.ROOT_KEY), "weft-root-key3.abcd");

    assertThatThrownBy(() -> credentials.initialize("operator"))
        .hasMessageContaining("root.key is from a newer weft");
    assertThat(credentials.path(CredentialFile.ROOT_KEY)).hasContent("weft-root-key3.abcd");
  }
}
