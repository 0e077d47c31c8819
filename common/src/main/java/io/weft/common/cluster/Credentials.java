package io.weft.common.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.errors.WeftException;
import io.weft.common.security.PrivateFiles;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.common.security.UserNames;
import io.weft.proto.ErrorCode;
import io.weft.proto.Role;
import io.weft.proto.SigningKeyProto;
import io.weft.proto.TokenIdentifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The secrets in a {@link WeftHome}. Each file is one line of text that starts with its version.
 */
public record Credentials(Path folder) {
  /** The subject of a NODE token that any node sharing the folder may use. */
  public static final String ANY_HOST = "*";

  private static final String ROOT_KEY_PREFIX = "weft-root-key1.";
  private static final Pattern ROOT_KEY =
      Pattern.compile(Pattern.quote(ROOT_KEY_PREFIX) + "(\\d{1,9})\\.(\\p{XDigit}{64})");

  /**
   * Makes the root secret, an administrator's token and the nodes' token. It never replaces a file.
   *
   * @return whether anything was missing
   */
  public boolean initialize(String administrator) {
    try {
      PrivateFiles.createFolders(folder);
      if ((Files.exists(userTokenFile()) || Files.exists(nodeTokenFile()))
          && !Files.exists(rootKeyFile())) {
        throw WeftException.invalidConfiguration(
            folder
                + " has tokens but no root.key, so it belongs to a cluster that was set up elsewhere."
                + " Restore that file, or choose another WEFT_HOME for a new cluster.");
      }
      boolean made = !Files.exists(rootKeyFile()) && createRootKey();
      SigningKey root = rootKey();
      made |=
          create(userTokenFile(), root, Role.ADMINISTRATOR, UserNames.requirePlain(administrator));
      made |= create(nodeTokenFile(), root, Role.NODE, ANY_HOST);
      return made;
    } catch (IOException e) {
      throw WeftException.invalidConfiguration(
          "Cannot write credentials in "
              + folder
              + " ("
              + e
              + "). Set WEFT_HOME to a folder that you can write.");
    }
  }

  public SigningKey rootKey() {
    Matcher parts = ROOT_KEY.matcher(readLine(rootKeyFile(), "Run 'weft init' first."));
    if (!parts.matches()) {
      throw WeftException.invalidConfiguration(
          rootKeyFile() + " is damaged, or from a newer weft. Restore it from a backup.");
    }
    return new SigningKey(
        Integer.parseInt(parts.group(1)), HexFormat.of().parseHex(parts.group(2)));
  }

  /** The client's identity: the file that $WEFT_TOKEN_FILE names, else the one in this folder. */
  public Token userToken() {
    String named = System.getenv().getOrDefault("WEFT_TOKEN_FILE", "");
    return named.isEmpty() ? ownToken() : readToken(Path.of(named), "Check WEFT_TOKEN_FILE.");
  }

  /** The user's token in this folder, whatever the environment says. */
  public Token ownToken() {
    return readToken(
        userTokenFile(),
        "Ask the cluster's administrator to run 'weft token' for you, and save the token there.");
  }

  public Token nodeToken() {
    return readToken(nodeTokenFile(), "Run 'weft init' first, in the ResourceManager's WEFT_HOME.");
  }

  public Path rootKeyFile() {
    return folder.resolve("root.key");
  }

  public Path userTokenFile() {
    return folder.resolve("user.token");
  }

  public Path nodeTokenFile() {
    return folder.resolve("node.token");
  }

  private boolean createRootKey() throws IOException {
    SigningKeyProto key = SigningKey.generate().toProto();
    String secret = HexFormat.of().formatHex(key.getSecret().toByteArray());
    return createLine(rootKeyFile(), ROOT_KEY_PREFIX + key.getKeyId() + "." + secret);
  }

  private static boolean create(Path file, SigningKey root, Role role, String subject)
      throws IOException {
    Token token =
        root.issue(TokenIdentifier.newBuilder().setRole(role).setSubject(subject).build());
    return createLine(file, token.encode());
  }

  private static boolean createLine(Path file, String line) throws IOException {
    return PrivateFiles.createOnce(file, (line + "\n").getBytes(UTF_8));
  }

  private static Token readToken(Path file, String remedy) {
    String line = readLine(file, remedy);
    try {
      return Token.decode(line);
    } catch (WeftException e) {
      throw new WeftException(e.code(), file + ": " + e.getMessage());
    }
  }

  private static String readLine(Path file, String remedy) {
    try {
      return new String(Files.readAllBytes(file), UTF_8).replace("\uFEFF", "").strip();
    } catch (NoSuchFileException e) {
      throw new WeftException(ErrorCode.UNAUTHENTICATED, file + " does not exist. " + remedy);
    } catch (IOException e) {
      throw new WeftException(ErrorCode.UNAUTHENTICATED, "Cannot read " + file + " (" + e + ").");
    }
  }
}
