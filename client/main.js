import "./ball.js";
import "./gestures.js";
import "./play.js";
import "./share.js";
import "./upload.js";
import { look } from "./catalog.js";
import { readAddress } from "./view.js";

addEventListener("popstate", readAddress);
readAddress();
look();
