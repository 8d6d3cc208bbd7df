/** The one call that returns a struct, which a forwarder cannot. */
export const CHANNEL_DESC_CALL = 'cudaCreateChannelDesc';

export const CHANNEL_DESC = `
typedef struct { int x, y, z, w, kind; } channel_desc;
channel_desc ${CHANNEL_DESC_CALL}(int x, int y, int z, int w, int kind) { return (channel_desc){ x, y, z, w, kind }; }
`;
