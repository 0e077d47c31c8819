package io.weft.nm.files;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.images.ImageReference;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.images.AllowedRegistries;
import io.weft.nm.images.ImageTools;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.DelegationToken;
import io.weft.proto.FileTask;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.Image;
import io.weft.proto.ImageSource;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;

/** Finds the digest that a tag stands for, once for each application. Every method blocks. */
public final class ImageResolver {
  private static final int MAX_REMEMBERED = 10_000;

  private record Question(ApplicationId application, ImageReference reference) {}

  private final Cache<Question, ImageReference> answers =
      CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).build();
  private final AllowedRegistries registries;
  private final Duration stallTimeout;
  private final Supplier<ImageTools> tools;
  private final UserFiles files;

  public ImageResolver(Settings settings, Supplier<ImageTools> tools, UserFiles files) {
    this.registries = new AllowedRegistries(settings);
    this.stallTimeout = settings.get(FileKeys.STALL_TIMEOUT);
    this.tools = tools;
    this.files = files;
  }

  /**
   * Where the image is, with a reference that names its digest.
   *
   * @param tokens for the file system that has its logins
   */
  public ImageSource resolve(GrantIdentifier grant, Image image, List<DelegationToken> tokens)
      throws IOException {
    var unused = tools.get().require();
    ImageReference reference = ImageReference.parse(image.getReference());
    UnixAccount account = files.accounts().actingFor(grant.getUser());
    try {
      ImageSource.Builder source =
          registries.sourceOf(image).setStallTimeoutMs(stallTimeout.toMillis());
      FileTask.Builder task =
          FileTask.newBuilder()
              .setUser(grant.getUser())
              .addAllTokens(tokens)
              .setResolveImage(source);
      ImageReference resolved =
          reference.isResolved()
              ? reference
              : answers.get(
                  new Question(ContainerId.from(grant.getContainer()).application(), reference),
                  () -> reference.withDigest(files.perform(account, task).getNames(0)));
      return source.setImage(image.toBuilder().setReference(resolved.toString())).build();
    } catch (ExecutionException | UncheckedExecutionException e) {
      throw failure(image, Objects.requireNonNull(e.getCause()));
    } catch (IOException e) {
      throw failure(image, e);
    }
  }

  public static IOException failure(Image image, Throwable cause) {
    return new IOException(
        "Cannot fetch the image %s: %s."
            .formatted(image.getReference(), FailureMessages.describe(cause)),
        cause);
  }
}
