package io.weft.system.kerberos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Workspace;
import io.weft.system.kerberos.client.YarnConsole;
import io.weft.system.mapreduce.HadoopPrograms;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** Drives one {@link YarnConsole} with the files of {@code weft env}. It ends with its cluster. */
final class YarnClients {
  private final Realm realm;
  private final PrintStream requests;
  private final BufferedReader answers;

  YarnClients(KerberizedCluster cluster) throws IOException {
    KerberizedSite site = cluster.site();
    Workspace workspace = cluster.workspace();
    realm = site.realm();
    Path files = cluster.folderOf(site.ann()).resolve("home/yarn/conf");
    assertThat(cluster.as(site.ann(), "env").succeeded().stdout())
        .contains("HADOOP_CONF_DIR='" + files + "'")
        .doesNotContain("TOKEN");
    String classPath =
        files + ":" + HadoopPrograms.HADOOP_CLASS_PATH + ":" + JobJar.sourceOf(YarnConsole.class);
    Process console =
        HadoopPrograms.java(
                workspace,
                classPath,
                "-Djava.security.krb5.conf=" + realm.config(),
                YarnConsole.class.getName())
            .redirectError(workspace.logs().resolve("console.err").toFile())
            .start();
    requests = new PrintStream(console.getOutputStream(), true, UTF_8);
    answers = console.inputReader(UTF_8);
  }

  /** Makes the principal first. */
  Client withTicketOf(String principal) {
    realm.add(principal);
    return with(realm.kinit(principal));
  }

  /**
   * @param proof a ticket cache or an encoded token
   */
  Client with(Object proof) {
    return new Client(this, proof, "-");
  }

  record Client(YarnClients console, Object proof, String proxied) {
    Client actingFor(String user) {
      return new Client(console, proof, user);
    }

    String ask(String... words) {
      console.requests.println(proof + " " + proxied + " " + String.join(" ", words));
      try {
        return console.answers.readLine();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** Returns the id of a new application with an unmanaged master. */
    String submit() {
      String id = ask("submit");
      assertThat(id).startsWith("application_");
      return id;
    }
  }
}
