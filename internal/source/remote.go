package source

// SmallObject is the size up to which a remote input is fetched whole, in one request, when it is opened.
const SmallObject = 1 << 20
