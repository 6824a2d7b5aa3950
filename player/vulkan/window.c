/* A window, and the swapchain that shows pictures in it. */
#include <SDL_vulkan.h>

#include "state.h"

void open_window(screen *s)
{
    const char *extensions[8];
    unsigned count = 8;
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        !(s->sdl = SDL_CreateWindow("", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, 640, 360,
                                    SDL_WINDOW_VULKAN | SDL_WINDOW_HIDDEN | SDL_WINDOW_RESIZABLE |
                                        SDL_WINDOW_ALLOW_HIGHDPI)) ||
        !SDL_Vulkan_GetInstanceExtensions(s->sdl, &count, extensions) ||
        !(s->instance = open_instance(extensions, count)) ||
        !SDL_Vulkan_CreateSurface(s->sdl, s->instance, &s->surface))
        die("cannot open a window for Vulkan (%s); --screenshot needs none", SDL_GetError());
}

/* The shader's values are encoded already, so the format must not encode them again. */
static VkFormat choose_format(VkPhysicalDevice gpu, VkSurfaceKHR surface)
{
    VkSurfaceFormatKHR all[128];
    uint32_t count = 128;
    VK(vkGetPhysicalDeviceSurfaceFormatsKHR, gpu, surface, &count, all);
    for (uint32_t i = 0; i < count; i++)
        if (all[i].colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR &&
            (all[i].format == VK_FORMAT_B8G8R8A8_UNORM ||
             all[i].format == VK_FORMAT_R8G8B8A8_UNORM))
            return all[i].format;
    die("the screen takes no 8-bit UNORM format");
}

yf_rect desktop_area(void)
{
    SDL_Rect area = {.w = 1280, .h = 720};
    SDL_GetDisplayUsableBounds(0, &area);
    return yf_make_rect(area.x, area.y, area.w, area.h);
}

void show_window(screen *s, int width, int height)
{
    const yf_vulkan_device *vulkan = &s->vulkan;
    SDL_SetWindowSize(s->sdl, width, height);
    SDL_SetWindowPosition(s->sdl, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED);
    SDL_ShowWindow(s->sdl);
    s->painter = open_painter(vulkan, choose_format(vulkan->physical_device, s->surface),
                              VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    VK(vkCreateFence, vulkan->device, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO},
       NULL, &s->acquired);
}

static void close_swapchain(screen *s)
{
    VkDevice device = s->vulkan.device;
    VK(vkDeviceWaitIdle, device);
    for (uint32_t i = 0; i < s->image_count; i++) {
        close_canvas(&s->painter, &s->canvases[i]);
        vkDestroySemaphore(device, s->drawn[i], NULL);
    }
    vkDestroySwapchainKHR(device, s->swapchain, NULL);
    s->swapchain = VK_NULL_HANDLE;
    s->image_count = 0;
}

/* False while the window has no area. */
static bool fit_swapchain(screen *s)
{
    const yf_vulkan_device *vulkan = &s->vulkan;
    VkSurfaceCapabilitiesKHR can;
    VK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR, vulkan->physical_device, s->surface, &can);
    VkExtent2D size = can.currentExtent;
    if (size.width == UINT32_MAX) /* the swapchain decides, as on Wayland */
        SDL_Vulkan_GetDrawableSize(s->sdl, (int *)&size.width, (int *)&size.height);
    if (s->swapchain && !memcmp(&size, &s->canvases->size, sizeof size))
        return true;
    close_swapchain(s);
    if (size.width == 0 || size.height == 0)
        return false;
    const VkSwapchainCreateInfoKHR wanted = {
        VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = s->surface,
        .minImageCount = can.minImageCount,
        .imageFormat = s->painter.format,
        .imageExtent = size,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = can.currentTransform,
        .compositeAlpha = can.supportedCompositeAlpha & -can.supportedCompositeAlpha,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
        .clipped = VK_TRUE,
    };
    VkImage images[MOST_IMAGES];
    s->image_count = MOST_IMAGES;
    VK(vkCreateSwapchainKHR, vulkan->device, &wanted, NULL, &s->swapchain);
    VK(vkGetSwapchainImagesKHR, vulkan->device, s->swapchain, &s->image_count, images);
    for (uint32_t i = 0; i < s->image_count; i++) {
        s->canvases[i] = open_canvas(&s->painter, images[i], size);
        VK(vkCreateSemaphore, vulkan->device,
           &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO}, NULL, &s->drawn[i]);
    }
    return true;
}

static VkResult present(screen *s, const picture *shown)
{
    const yf_vulkan_device *vulkan = &s->vulkan;
    uint32_t i;
    const VkResult result = vkAcquireNextImageKHR(vulkan->device, s->swapchain, UINT64_MAX,
                                                  VK_NULL_HANDLE, s->acquired, &i);
    if (result < 0)
        return result;
    VK(vkWaitForFences, vulkan->device, 1, &s->acquired, VK_TRUE, UINT64_MAX);
    VK(vkResetFences, vulkan->device, 1, &s->acquired);
    const canvas *c = &s->canvases[i];
    record_frame(&s->painter, c, shown->textures, &shown->constants,
                 place_picture(shown, (int)c->size.width, (int)c->size.height));
    submit_canvas(&s->painter, c, s->drawn[i]);
    const VkPresentInfoKHR wanted = {
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, NULL, 1, &s->drawn[i], 1, &s->swapchain, &i};
    return vkQueuePresentKHR(vulkan->queue, &wanted);
}

void show_picture(screen *s, const picture *shown)
{
    while (fit_swapchain(s)) {
        const VkResult result = present(s, shown);
        if (result != VK_ERROR_OUT_OF_DATE_KHR) {
            check_vulkan(result, "presenting");
            return;
        }
        close_swapchain(s);
    }
}

void close_window(screen *s)
{
    close_swapchain(s);
    vkDestroyFence(s->vulkan.device, s->acquired, NULL);
    vkDestroySurfaceKHR(s->instance, s->surface, NULL);
    SDL_DestroyWindow(s->sdl);
}

/* SDL ignores one that has not changed. */
void set_title(screen *s, const char *title) { SDL_SetWindowTitle(s->sdl, title); }

void toggle_full_screen(screen *s)
{
    SDL_SetWindowFullscreen(s->sdl, ~SDL_GetWindowFlags(s->sdl) & SDL_WINDOW_FULLSCREEN_DESKTOP);
}

static int event_of_key(SDL_Keycode key)
{
    switch (key) {
    case SDLK_LEFT:
        return EVENT_LEFT;
    case SDLK_RIGHT:
        return EVENT_RIGHT;
    case SDLK_DOWN:
        return EVENT_DOWN;
    case SDLK_UP:
        return EVENT_UP;
    default:
        return key < 128 ? key : EVENT_NONE;
    }
}

int await_event(screen *s, int milliseconds)
{
    (void)s;
    SDL_Event event;
    if (!SDL_WaitEventTimeout(&event, milliseconds))
        return EVENT_NONE;
    if (event.type == SDL_KEYDOWN)
        return event_of_key(event.key.keysym.sym);
    if (event.type == SDL_QUIT)
        return EVENT_CLOSE;
    return event.type == SDL_WINDOWEVENT ? EVENT_REDRAW : EVENT_NONE;
}
