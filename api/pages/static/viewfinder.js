// The phone's camera, and where it points: yaw to the right of where it began, and pitch upwards.
"use strict";

const degrees = (radians) => (radians * 180) / Math.PI;
const shorterTurn = (angle) => ((angle % 360) + 540) % 360 - 180;
const offset = (from, to) => ({ right: shorterTurn(to.yaw - from.yaw), up: to.pitch - from.pitch });

function degreesApart(from, to) {
  const { right, up } = offset(from, to);
  return Math.hypot(right * Math.cos((to.pitch * Math.PI) / 180), up);
}

class Viewfinder {
  static LONGER_SIDE = 960;
  #heading = null;
  #front = 0;
  #roll = 0;
  #rest = null;
  #opening = 0;

  constructor(video) {
    this.video = video;
    addEventListener("deviceorientation", (event) => this.#onOrientation(event));
  }

  // Null where no sensor reports, or the only camera faces the user.
  get pose() {
    if (!this.#heading || this.selfie) return null;
    return { yaw: shorterTurn(this.#heading.yaw - this.#front), pitch: this.#heading.pitch };
  }

  // Milliseconds for which it has hardly moved.
  get still() { return this.#rest ? performance.now() - this.#rest.since : 0; }

  get isOpen() { return Boolean(this.video.srcObject?.active); }

  // To be called straight from a touch or key: an iPhone asks for its sensor only then.
  async open() {
    if (this.isOpen) return;
    const opening = ++this.#opening;
    const sensor = window.DeviceOrientationEvent?.requestPermission?.().catch(() => {});
    if (!navigator.mediaDevices) throw new Error("The camera needs an https address. You can search a photo instead.");
    const video = { facingMode: "environment", width: { ideal: 1280 }, height: { ideal: 960 } };
    const stream = await navigator.mediaDevices.getUserMedia({ video }).catch(({ name }) => {
      const cause = { NotAllowedError: "The camera is not allowed for this site.", NotFoundError: "There is no camera." }[name];
      throw new Error(`${cause ?? "The camera cannot be started."} You can search a photo instead.`);
    });
    if (opening !== this.#opening) return stream.getTracks().forEach((track) => track.stop());
    this.selfie = stream.getVideoTracks()[0].getSettings().facingMode === "user";
    Object.assign(this.video, { srcObject: stream, hidden: false });
    await Promise.all([this.video.play(), sensor]);
    // The exposure settles, and a sensor has time to report.
    await pause(700);
  }

  close() {
    this.#opening++;
    this.video.srcObject?.getTracks().forEach((track) => track.stop());
    Object.assign(this.video, { srcObject: null, hidden: true });
  }

  faceFront() { this.#front = this.#heading?.yaw ?? 0; }

  // Upright, even from a phone that is held sideways with its screen's rotation locked.
  frame() {
    const { videoWidth: width, videoHeight: height } = this.video;
    const scale = Math.min(1, Viewfinder.LONGER_SIDE / Math.max(width, height));
    const quarters = this.pose ? Math.round((this.#roll - (screen.orientation?.angle ?? 0)) / 90) : 0;
    const size = (quarters % 2 ? [height, width] : [width, height]).map((side) => Math.round(side * scale));
    const canvas = new OffscreenCanvas(...size);
    const context = canvas.getContext("2d");
    context.translate(size[0] / 2, size[1] / 2);
    context.rotate((-quarters * Math.PI) / 2);
    context.scale(scale, scale);
    context.drawImage(this.video, -width / 2, -height / 2);
    return canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
  }

  // The three angles jump when a phone stands upright, so the camera's axis is taken from their matrix.
  #onOrientation({ alpha, beta, gamma }) {
    if (alpha === null || beta === null) return;
    const toEarth = new DOMMatrix().rotateAxisAngle(0, 0, 1, alpha).rotateAxisAngle(1, 0, 0, beta).rotateAxisAngle(0, 1, 0, gamma);
    const { x: east, y: north, z: up } = toEarth.transformPoint({ z: -1 });
    const first = !this.#heading;
    this.#heading = { yaw: degrees(Math.atan2(east, north)), pitch: degrees(Math.atan2(up, Math.hypot(east, north))) };
    if (first) this.faceFront();
    if (Math.abs(up) < 0.9) this.#roll = degrees(Math.atan2(toEarth.m13, toEarth.m23));
    if (!this.#rest || degreesApart(this.#rest, this.#heading) > 3) this.#rest = { ...this.#heading, since: performance.now() };
  }
}
