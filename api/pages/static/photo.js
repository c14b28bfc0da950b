// Sends a photo to the explorer, and deletes it again. Its id outlasts a reload, but not the tab.
"use strict";

if (byId("take")) {
  const tab = storage("sessionStorage");
  const photos = `${explorer.dataset.api}/photos`;
  let sending = 0;

  const remember = (id) => {
    tab.set("photo", id);
    byId("kept").hidden = !id;
    byId("kept").dataset.photo = id ?? "";
  };
  const show = (id) => {
    remember(id);
    openView(`${photos}/${id}/explore`).catch((error) => error.status === 404 && remember(null));
  };
  const remove = (id) =>
    askApi(`${photos}/${id}`, { method: "DELETE", headers: csrfHeader() }).catch((error) => {
      if (error.status !== 404) throw error;
    });
  const forget = async () => {
    if (byId("kept").dataset.photo) await remove(byId("kept").dataset.photo);
    remember(null);
    closeView();
  };

  for (const [button, field] of [["take", "camera"], ["choose", "file"]].map((ids) => ids.map(byId))) {
    button.addEventListener("click", () => field.click());
    field.addEventListener("change", async () => {
      const [body, mine] = [field.files[0], (sending += 1)];
      if (!body) return;
      trouble(null);
      say("Sending the photo.");
      try {
        const { id } = await askApi(photos, { method: "POST", headers: csrfHeader(), body });
        if (mine !== sending) return await remove(id);
        await forget();
        show(id);
      } catch (error) {
        trouble(error.message);
      } finally {
        // Or choosing the same file again would be no change.
        field.value = "";
      }
    });
  }
  byId("forget").addEventListener("click", async () => {
    try {
      await forget();
      byId("take").focus();
      say("The photo is deleted.");
    } catch (error) {
      trouble(error.message);
    }
  });
  if (tab.get("photo")) show(tab.get("photo"));
}
