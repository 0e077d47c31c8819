package io.weft.bridge.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.apache.hadoop.yarn.server.api.ContainerInitializationContext;
import org.apache.hadoop.yarn.server.api.ContainerTerminationContext;

/**
 * Writes a line for each call into its recovery folder, after its process's id. Its metadata is
 * that file's path.
 */
public final class JournalService extends AuxiliaryService {
  /** If this is set, the service notes it as a failure and seems to start, as Spark's does. */
  public static final String FAILURE = "journal.failure";

  public JournalService() {
    super("journal");
  }

  @Override
  protected void serviceInit(Configuration configuration) {
    if (configuration.get(FAILURE) != null) {
      noteFailure(new IOException(configuration.get(FAILURE)));
    }
    note("loaded by " + getClass().getClassLoader().getClass().getSimpleName());
    note("Spark would authenticate: " + configuration.getBoolean("spark.authenticate", false));
  }

  @Override
  public void initializeApplication(ApplicationInitializationContext application) {
    note(
        "%s of %s brings %s"
            .formatted(
                application.getApplicationId(),
                application.getUser(),
                UTF_8.decode(application.getApplicationDataForService())));
  }

  @Override
  public void initializeContainer(ContainerInitializationContext container) {
    note(container.getContainerId() + " starts as " + container.getContainerType());
  }

  @Override
  public void stopContainer(ContainerTerminationContext container) {
    ApplicationId id = container.getContainerId().getApplicationAttemptId().getApplicationId();
    String file = "usercache/%s/appcache/%s/output".formatted(container.getUser(), id);
    try {
      Path found = Path.of(getAuxiliaryLocalPathHandler().getLocalPathForRead(file).toString());
      // Spark's service makes this check.
      if (getConfig().getStringCollection(YarnConfiguration.NM_LOCAL_DIRS).stream()
          .noneMatch(found.toRealPath()::startsWith)) {
        throw new IOException(found + " lies outside the local folders");
      }
      note(container.getContainerId() + " left " + Files.readString(found).strip());
    } catch (IOException e) {
      note(container.getContainerId() + " left nothing");
    }
  }

  @Override
  public void stopApplication(ApplicationTerminationContext application) {
    note(application.getApplicationId() + " has ended");
  }

  @Override
  public ByteBuffer getMetaData() {
    return UTF_8.encode(journal().toString());
  }

  private Path journal() {
    return Path.of(getRecoveryPath().toString(), "journal");
  }

  private void note(String line) {
    try {
      Files.writeString(
          journal(),
          ProcessHandle.current().pid() + " " + line + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
